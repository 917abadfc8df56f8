// Asks a running `gpukg serve`, over HTTP or HTTPS. It follows no redirect.
#ifndef GKG_CLIENT_CLIENT_H
#define GKG_CLIENT_CLIENT_H

#include "answers/transcript.h"

typedef struct {
  const char *url;     ///< It may have a path, under which the routes lie.
  const char *token;   ///< One word of ASCII, or NULL.
  const char *ca_file; ///< NULL trusts the system's authorities.
  double seconds;      ///< For a whole request. 0 bounds only the connecting.
  size_t most_bytes;   ///< Of a reply. 0 for no limit.
} GkgEndpoint;

typedef struct {
  const char *route; ///< Such as "/api/check".
  const char *type;  ///< Of the body.
  const char *body;
  size_t length;
} GkgPost;

typedef struct {
  GkgBuffer body;
  GkgBuffer notes;          ///< Those that came with a refusal, a line each.
  GkgTranscript transcript; ///< Its text is the server's, and not yet safe.
} GkgClientReply;

/// Succeeds if a whole transcript comes back. The server's refusal of bad input
/// becomes `error` as it is. `reply` starts as {0}, and the caller frees it,
/// after a failure too.
GKG_NODISCARD GkgStatus gkg_client_post(const GkgEndpoint *server,
                                        const GkgPost *post,
                                        GkgClientReply *reply, GkgError *error);

void gkg_client_reply_free(GkgClientReply *reply);

/// Gives GKG_IO_FAILED, for a reply that is not what gpukg sends.
GKG_NODISCARD GkgStatus gkg_client_refuse_reply(const char *url,
                                                GkgError *error);

#endif
