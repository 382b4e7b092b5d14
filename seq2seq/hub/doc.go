// Package hub downloads checkpoints from the Hugging Face Hub: encoder-decoders,
// decoder-only models and sentence encoders.
//
// It keeps them in the cache of the Hub's Python client, in the same layout and
// under the same locks, so that neither fetches what the other already has.
//
// # Environment
//
// [Options] come before these variables. In paths, "~" and other variables are expanded.
//
//	HF_HOME                        holds the cache and the saved token: ~/.cache/huggingface,
//	                               or under XDG_CACHE_HOME
//	HF_HUB_CACHE                   the cache alone; also HUGGINGFACE_HUB_CACHE
//	HF_ENDPOINT                    a mirror
//	HF_TOKEN                       the token; also HUGGING_FACE_HUB_TOKEN
//	HF_TOKEN_PATH                  the file of the saved token
//	HF_HUB_DISABLE_IMPLICIT_TOKEN  1 sends no token but that of Options
//	HF_HUB_OFFLINE                 1 forbids the network; also TRANSFORMERS_OFFLINE
//	HF_HUB_DOWNLOAD_TIMEOUT        seconds of silence before a request is made anew: 30
//
// Unlike Python, this package does not renew a saved token, or get one by OIDC or from Colab.
//
// # Failures
//
// A connection that stalls or breaks, a 429, a 5xx and bytes with the wrong checksum are tried again,
// until five attempts in a row bring nothing new. The hub may ask for a pause of up to five minutes,
// by RateLimit or else Retry-After. A longer one is an error that says how long.
//
// A model may have 128 GiB of weights, and 32 MiB in each other file. A request follows at most ten
// redirects, and the token follows none to another host, port or scheme.
//
// # Mirrors
//
// A mirror answers HEAD and GET at ENDPOINT/owner/model/resolve/REVISION/FILE, and may redirect
// to other storage. It must send:
//
//   - the commit, as X-Repo-Commit;
//   - the file's SHA-256, SHA-1, MD5 or Git object name, as X-Linked-Etag or else ETag;
//   - the size, as X-Linked-Size or else Content-Length;
//   - 404 for a file that the model lacks. That is remembered until [Options.Refresh].
//
// Python takes any ETag and checks nothing against it. This package refuses a file that it cannot verify.
package hub
