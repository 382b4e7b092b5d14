// Package grammar makes a search write only text that matches a regular
// expression, or JSON that is valid under a schema. It works with any
// [beam.Scorer] whose tokens' bytes are known.
//
// Build a [Vocabulary] once for each model, compile a [Grammar] against it with
// [Regexp] or [Schema], and put [Grammar.Constraint] in the search's options.
//
// # Room to finish
//
// A token is allowed only if the text can still be completed after it within
// MaxLen, and an end token only where the text is complete. So every hypothesis
// that a search returns is valid. As room runs out, strings and lists are closed
// and the required properties are written, so the output may say less than the
// model would have. Bans, MinLen and NoRepeat apply as well, and can leave no valid output.
//
// Room is judged by the shortest ending, cut into the fewest tokens, and then by a
// bounded search for a longer ending that takes fewer. That is exact for a small
// grammar. In a large one, an output that would fit with no token to spare may be missed.
//
// # Patterns
//
// The pattern of [Regexp] has the syntax of package [regexp], and the whole output
// matches it. A model that continues "Answer:" would write a space first, so allow
// one: ` ?(yes|no)`.
//
// A schema's pattern has ECMA-262's syntax, is read by code points, and matches
// anywhere unless it is anchored. Its \s takes Unicode's spaces, which a validator
// built on package regexp does not.
//
// # Keywords
//
// Drafts 4, 6, 7, 2019-09 and 2020-12 are read; with no $schema, the last. These are enforced:
//
//   - For any value: type, enum, const, allOf, anyOf, oneOf, not, if, then, else.
//   - $ref within the document, recursive too, by pointer, $id or $anchor. Up to
//     draft 7 it replaces the keywords beside it.
//   - For numbers: minimum, maximum, their exclusive forms, multipleOf.
//   - For strings: minLength and maxLength in code points, pattern, format.
//   - For arrays: items, prefixItems, additionalItems, minItems, maxItems.
//   - For objects: properties, required, additionalProperties, patternProperties,
//     propertyNames, minProperties, maxProperties, dependencies, dependentRequired,
//     dependentSchemas.
//
// The formats are date, time, date-time, duration, email, hostname, ipv4, ipv6, uri,
// url, uri-reference, uuid, json-pointer, relative-json-pointer and byte (base 64).
// The idn- and iri forms are written in ASCII. Each keeps to the part on which parsers
// agree: no leap second, an address of at most 64 characters, a host name of at most 63.
//
// These are refused with [ErrUnsupported], by name and place, where they would have a say:
//
//   - uniqueItems, contains, unevaluatedItems, unevaluatedProperties, $dynamicRef and $recursiveRef;
//   - any other format, and look-around or back-references in a pattern;
//   - a $ref to another document, which is never fetched;
//   - a oneOf, not or if that turns on whether some item, or some unnamed key, breaks a schema.
//
// Any other word, such as description, is an annotation. A document that constrains
// nothing and has words of its own is a mistake, such as a tool's description, a request
// that holds a schema, or {"animal": "string"}. It is refused with [ErrSyntax], which
// says where the schema seems to be. The schema {} allows any value.
//
// The model is not shown the schema, so say in the prompt what you want. Give objects
// "additionalProperties": false, or a small model may invent keys until it runs out of room.
//
// # How values are written
//
//   - Keys come in any order, each at most once. "propertyOrdering": ["b", "a"] fixes
//     the order, and other keys then follow those.
//   - White space is one space, or a newline and up to 32 spaces and tabs. It may come
//     before the value, after { [ , and :, and before } and ].
//   - A string with no pattern, format or list of values may have any escape, with
//     surrogates in pairs. Other strings, and keys, have only those that JSON needs.
//   - An integer has no fraction and no exponent, so that it decodes into Go's integers.
//   - A number is at most 40 characters longer than the shortest allowed. An exponent has
//     one or two digits, and appears only where there is no multipleOf and no bound but 0.
//     An exclusive bound also holds after rounding to a float64.
//
// # Limits
//
// Past any of these, compiling fails with [ErrTooLarge]:
//
//   - a pattern of 32 KiB, or of 1,000 repetitions. A schema's pattern of one counted
//     class, such as ^[a-z]{1,4096}$, may have more;
//   - a schema of 1 MiB, or of 200 levels of nesting or of references;
//   - an automaton of 50,000 states;
//   - 256 alternatives for one value, where constants count as one;
//   - a minProperties of 32 above the required properties;
//   - a shortest valid value of 1 MiB;
//   - 2^25 steps of work in all, which is about a second.
//
// Where alternatives overlap at level after level, a hypothesis follows the 512
// readings that are nearest to an end.
//
// # Cost
//
// Patterns, strings and numbers become automata over bytes, and nesting is a stack
// that hypotheses share. The tokens that stay within an automaton are found by one
// walk of a trie for each of its states. A Vocabulary keeps up to 64 MiB of these
// masks, and drops the oldest. Lengths are counted beside the automaton. The cost
// of a step does not grow with the length of the output.
package grammar
