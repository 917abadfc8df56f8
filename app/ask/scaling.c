// Questions about what more GPUs bring.
#include "actions/check_job.h"
#include "actions/check_performance.h"
#include "ask/inquiry.h"

#include <inttypes.h>
#include <math.h>

enum { MILLION = 1000000 };

typedef struct {
  uint64_t gpus;  ///< 0 for just "more".
  uint64_t hoped; ///< The speedup that is asked about, or 0.
  bool grows;
  const GkgToken *share, *part; ///< Such as "5%", and "serial".
} Scaling;

static bool counts_gpus(const GkgTokens *tokens, size_t at) {
  const GkgToken *token = &tokens->items[at];
  return at + 1 < tokens->count &&
         token[1].first <= token->first + token->count + 1 &&
         (token[1].kind == GKG_TOKEN_DEVICES ||
          token[1].kind == GKG_TOKEN_MODEL);
}

/// False if the token has no place.
static bool read_token(GkgInquiry *inquiry, size_t at, Scaling *scaling) {
  const GkgTokens *tokens = &inquiry->fleet;
  const GkgToken *token = &tokens->items[at];
  const bool counts = counts_gpus(tokens, at);
  // "4x the GPUs" is no count, though "4x A100" is.
  const bool is_count = counts && (token->kind == GKG_TOKEN_NUMBER ||
                                   token[1].kind == GKG_TOKEN_MODEL);
  switch (token->kind) {
  case GKG_TOKEN_NUMBER:
  case GKG_TOKEN_MORE:
  case GKG_TOKEN_TIMES:
    if (is_count && token->number > scaling->gpus) {
      scaling->gpus = token->number;
    } else if (!counts && token->number &&
               (token->kind == GKG_TOKEN_TIMES ||
                (at + 1 < tokens->count && token[1].kind == GKG_TOKEN_TIMES))) {
      scaling->hoped = token->number;
    }
    scaling->grows |= counts && token->kind != GKG_TOKEN_NUMBER;
    return true;
  case GKG_TOKEN_PERCENT:
  case GKG_TOKEN_DECIMAL:
    return !scaling->share && (scaling->share = token);
  case GKG_TOKEN_SERIAL:
  case GKG_TOKEN_PARALLEL:
    return !scaling->part && (scaling->part = token);
  case GKG_TOKEN_CONDITION: // As in "can I get".
    return token->term == gkg_lookup_term(&inquiry->lookup, GKG_CUE("idle"));
  case GKG_TOKEN_AND:
  case GKG_TOKEN_COUNT:
  case GKG_TOKEN_DEFINE:
  case GKG_TOKEN_DEVICES:
  case GKG_TOKEN_FASTER:
  case GKG_TOKEN_FIT:
  case GKG_TOKEN_FLEET:
  case GKG_TOKEN_HIGHEST:
  case GKG_TOKEN_JOB:
  case GKG_TOKEN_KIND:
  case GKG_TOKEN_LIST:
  case GKG_TOKEN_MODEL:
  case GKG_TOKEN_SAME:
    return true;
  default:
    return false;
  }
}

/// The share in millionths, or more than a million if it is no such share.
static uint64_t read_share(const GkgTokens *tokens, const GkgToken *share) {
  const char *digit = tokens->words.items[share->first].text;
  uint64_t scale = share->count > 1 ? MILLION / 100 : MILLION;
  uint64_t value = strtoull(digit, NULL, 10) * scale;
  for (digit = strchrnul(digit, '.'); *digit && *++digit;) {
    scale /= 10;
    value += scale ? (uint64_t)(*digit - '0') * scale : MILLION + 1;
  }
  return value;
}

static bool read_scaling(GkgInquiry *inquiry, Scaling *scaling) {
  const GkgTokens *tokens = &inquiry->fleet;
  for (size_t i = 0; i < tokens->count; ++i) {
    if (!read_token(inquiry, i, scaling)) {
      inquiry->stray = &tokens->items[i];
      return false;
    }
  }
  if (scaling->share &&
      (!scaling->part || read_share(tokens, scaling->share) > MILLION)) {
    inquiry->stray = scaling->share;
    return false;
  }
  return scaling->grows || scaling->gpus > 1 || scaling->share;
}

/// With up to `digits` decimals, for a `value` in millionths.
static const char *decimal(GkgInquiry *inquiry, uint64_t value, int digits) {
  char text[48];
  snprintf(text, sizeof text, "%" PRIu64 ".%06" PRIu64, value / MILLION,
           value % MILLION);
  int length = (int)strcspn(text, ".") + 1 + digits;
  while (text[length - 1] == '0') {
    --length;
  }
  return gkg_inquiry_text(inquiry, "%.*s", length - (text[length - 1] == '.'),
                          text);
}

static const char *times(GkgInquiry *inquiry, double speedup) {
  return decimal(inquiry, (uint64_t)llround(speedup * 100) * (MILLION / 100),
                 2);
}

static GkgStatus word_bound(GkgInquiry *inquiry, const Scaling *scaling,
                            GkgJob *job, const char *serial) {
  GkgLookup *lookup = &inquiry->lookup;
  GkgTerm workload = GKG_ANY;
  const char *gpus =
      gkg_inquiry_text(inquiry, "%" PRIu64, scaling->gpus ? scaling->gpus : 1);
  GKG_TRY(lookup->status);
  GKG_TRY(gkg_job_set(job, "gpus", gpus, lookup->error));
  GKG_TRY(gkg_job_set(job, "serial-fraction", serial, lookup->error));
  GKG_TRY(gkg_job_assert(lookup->graph, job, &workload, lookup->error));
  const double bound = gkg_lookup_real(lookup, workload, GPU("amdahlSpeedup"));
  const double limit = gkg_lookup_real(lookup, workload, GPU("amdahlLimit"));
  GkgBuffer text = {0};
  const bool is_counted = scaling->gpus && !isnan(bound);
  if (inquiry->fleet.asks_whether &&
      (double)scaling->hoped > (is_counted ? bound : limit)) {
    gkg_buffer_add_text(&text, "No. ");
  }
  if (is_counted) {
    gkg_buffer_printf(&text, "At most %s times as fast on %s GPUs as on one. ",
                      times(inquiry, bound), gpus);
  }
  if (!isnan(limit)) {
    gkg_buffer_printf(&text,
                      "No number of GPUs makes it over %s times as fast. ",
                      times(inquiry, limit));
  }
  gkg_buffer_add_text(&text, "That is Amdahl's bound, for a fixed problem; the "
                             "traffic between devices takes more off.");
  inquiry->response->answer = gkg_lookup_keep(lookup, &text);
  return lookup->status;
}

/// The rules give the bound, for a job that is withdrawn again.
static GkgStatus answer_by_bound(GkgInquiry *inquiry, const Scaling *scaling,
                                 const char *serial) {
  GkgLookup *lookup = &inquiry->lookup;
  GKG_TRY(lookup->status);
  GKG_TRY(gkg_graph_mark(lookup->graph, lookup->error));
  GkgJob *job = gkg_job_new();
  const GkgStatus status = job ? word_bound(inquiry, scaling, job, serial)
                               : GKG_OUT_OF_MEMORY(lookup->error);
  gkg_job_free(job);
  return gkg_job_withdraw(lookup->graph, status, lookup->error);
}

bool gkg_respond_to_scaling(GkgInquiry *inquiry) {
  GkgLookup *lookup = &inquiry->lookup;
  Scaling scaling = {0};
  if (!gkg_tokens_find(&inquiry->fleet, GKG_TOKEN_FASTER) ||
      !read_scaling(inquiry, &scaling)) {
    return false;
  }
  const GkgTerm speedup = gkg_lookup_term(lookup, GPU("ProportionalSpeedup"));
  const GkgTerm intent = gkg_lookup_term(lookup, GPU("ScalingQuestion"));
  if (!gkg_inquiry_keeps_apart(
          inquiry, gkg_lookup_term(lookup, GPU("MoreGPUs")), speedup)) {
    return false;
  }
  const char *gpus = scaling.gpus > 1
                         ? gkg_inquiry_text(inquiry, "%" PRIu64, scaling.gpus)
                         : "more";
  if (scaling.share) {
    const uint64_t share = read_share(&inquiry->fleet, scaling.share);
    const uint64_t serial =
        scaling.part->kind == GKG_TOKEN_SERIAL ? share : MILLION - share;
    gkg_inquiry_resolve(
        inquiry, intent,
        gkg_inquiry_text(inquiry,
                         "what %s GPUs gain for a job that is %s%% serial",
                         gpus, decimal(inquiry, serial * 100, 4)));
    lookup->status =
        answer_by_bound(inquiry, &scaling, decimal(inquiry, serial, 6));
    gkg_inquiry_cite_meaning(inquiry,
                             gkg_lookup_term(lookup, GPU("amdahlSpeedup")));
    return true;
  }
  gkg_inquiry_resolve(
      inquiry, intent,
      gkg_inquiry_text(inquiry, "whether %s GPUs speed a job up in proportion",
                       gpus));
  inquiry->response->answer = gkg_inquiry_text(
      inquiry,
      "%s More GPUs do not imply a proportional speedup: the "
      "serial part of the work and the traffic between devices limit it. Only "
      "runs of the same job on one GPU and on several can establish it.",
      inquiry->fleet.asks_whether ? "Not necessarily."
                                  : "That depends on the job.");
  gkg_inquiry_cite_meaning(inquiry, speedup);
  gkg_inquiry_cite_fleet(inquiry, intent);
  return true;
}
