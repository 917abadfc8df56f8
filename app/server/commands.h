// Routes that answer as a command does, with the code in app/answers.
#ifndef GKG_SERVER_COMMANDS_H
#define GKG_SERVER_COMMANDS_H

#include "answers/question.h"
#include "answers/transcript.h"
#include "server/request.h"

/// For the `produces` of an answer that prints words or JSON.
#define GKG_COMMAND_TYPES                                                      \
  GKG_TYPES(GKG_TYPE_JSON, GKG_TYPE_TEXT, GKG_TRANSCRIPT_TYPE)

/// Answers with the parameters in the query string and in a JSON body, whose
/// other keys describe a job.
GKG_NODISCARD GkgStatus gkg_request_answer(GkgRequest *request,
                                           const GkgAnswer *answer,
                                           GkgError *error);

/// Ends the output as a transcript. It takes the request's notes, which come
/// before those of `transcript`.
GKG_NODISCARD GkgStatus gkg_request_end_transcript(GkgRequest *request,
                                                   GkgTranscript transcript,
                                                   GkgError *error);

/// Defines gkg_NAME_get_route and gkg_NAME_post_route at /api/NAME, for
/// gkg_answer_NAME. The rest are more fields of both. `--server` posts.
#define GKG_COMMAND_ROUTES(name, body, ...)                                    \
  static GkgStatus answer_##name(GkgRequest *request, GkgError *error) {       \
    return gkg_request_answer(request, &gkg_answer_##name, error);             \
  }                                                                            \
  const GkgRoute gkg_##name##_get_route = {.method = "GET",                    \
                                           .path = "/api/" #name,              \
                                           .handle = answer_##name,            \
                                           __VA_ARGS__};                       \
  const GkgRoute gkg_##name##_post_route = {.method = "POST",                  \
                                            .path = "/api/" #name,             \
                                            .handle = answer_##name,           \
                                            .consumes =                        \
                                                GKG_TYPES(GKG_TYPE_JSON),      \
                                            .example = (body),                 \
                                            __VA_ARGS__}

#endif
