// Package extractive summarizes a document by choosing among its sentences.
package extractive
