// Functions on strings. Positions and lengths count code points.
#include "join/function.h"
#include "store/arithmetic.h"

#include <math.h>
#include <nettle/base16.h>
#include <nettle/md5.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <unicase.h>

static bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

static char ascii_lower(char c) {
  return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static char ascii_upper(char c) {
  return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

GkgStatus gkg_function_strlen(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  if (!gkg_value_is_text(value)) {
    return gkg_value_set_error(result);
  }
  int64_t count = 0;
  for (size_t i = 0; i < value->length; ++i) {
    count += !continues_character(value->text[i]);
  }
  return gkg_value_set_number(result, gkg_number_integer(count));
}

/// The offset `count` characters after `at`, or the end of the text.
static size_t advance(const GkgValue *value, size_t at, double count) {
  if (count >= (double)value->length) {
    return value->length;
  }
  for (size_t left = (size_t)count; left && at < value->length; --left) {
    do {
      ++at;
    } while (at < value->length && continues_character(value->text[at]));
  }
  return at;
}

GkgStatus gkg_function_substr(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  double bounds[] = {0, INFINITY};
  for (size_t i = 1; i < call->expr->count; ++i) {
    if (call->arguments[i].kind != GKG_VALUE_NUMBER) {
      return gkg_value_set_error(result);
    }
    GkgNumber bound = gkg_number_real(
        gkg_number_to_real(&call->arguments[i].number, GKG_NUMBER_DOUBLE),
        GKG_NUMBER_DOUBLE);
    GKG_TRY(gkg_number_round(&bound, GKG_ROUND_NEAREST,
                             &call->scope->evaluator->scratch, &bound,
                             call->scope->error));
    bounds[i > 1] = bound.real;
  }
  if (!gkg_value_is_text(value)) {
    return gkg_value_set_error(result);
  }
  const double first = bounds[0] < 1 ? 1 : bounds[0];
  const double end = call->expr->count > 2 ? bounds[0] + bounds[1] : INFINITY;
  if (!(first < end)) {
    return gkg_value_set_string(result, "", 0, value->language);
  }
  const size_t from = advance(value, 0, first - 1);
  return gkg_value_set_string(result, value->text + from,
                              advance(value, from, end - first) - from,
                              value->language);
}

/// Replaces `text` by the full Unicode mapping of `value`, which may be longer.
static void map_case(GkgBuffer *text, const GkgValue *value, bool upper) {
  uint8_t room[256];
  size_t length = sizeof room;
  uint8_t *mapped = (upper ? u8_toupper : u8_tolower)(
      (const uint8_t *)value->text, value->length, NULL, NULL, room, &length);
  gkg_buffer_truncate(text, 0);
  text->failed |= !mapped;
  gkg_buffer_add(text, mapped, length);
  if (mapped != room) {
    free(mapped);
  }
}

GkgStatus gkg_function_change_case(const GkgCall *call, GkgValue *result) {
  const GkgValue *value = call->arguments;
  if (!gkg_value_is_text(value)) {
    return gkg_value_set_error(result);
  }
  const bool upper = call->expr->op == GKG_OP_UCASE;
  GKG_TRY(gkg_string_check_length(value->length, call->scope->error));
  GkgBuffer *text = gkg_evaluator_start_text(call->scope->evaluator);
  gkg_buffer_add(text, value->text, value->length);
  char *bytes = text->data;
  int seen = 0;
  for (size_t i = 0, length = text->length; i < length; ++i) {
    seen |= bytes[i] & 0x80;
    bytes[i] = (char)(upper ? ascii_upper(bytes[i]) : ascii_lower(bytes[i]));
  }
  if (seen) {
    map_case(text, value, upper);
  }
  return gkg_evaluator_finish_text(call->scope, value->language, result);
}

GkgStatus gkg_function_search(const GkgCall *call, GkgValue *result) {
  const GkgValue *whole = &call->arguments[0];
  const GkgValue *part = &call->arguments[1];
  if (!gkg_value_is_text(whole) || !gkg_value_is_text(part) ||
      (part->language && part->language != whole->language)) {
    return gkg_value_set_error(result);
  }
  const GkgOperator op = call->expr->op;
  const char *const end = whole->text + whole->length;
  if (op == GKG_OP_STRSTARTS || op == GKG_OP_STRENDS) {
    return gkg_value_set_truth(
        result,
        part->length <= whole->length &&
            memcmp(op == GKG_OP_STRENDS ? end - part->length : whole->text,
                   part->text, part->length) == 0);
  }
  const char *at = memmem(whole->text, whole->length, part->text, part->length);
  if (op == GKG_OP_CONTAINS) {
    return gkg_value_set_truth(result, at != NULL);
  }
  if (!at) {
    return gkg_value_set_string(result, "", 0, GKG_ANY);
  }
  const char *from = op == GKG_OP_STRBEFORE ? whole->text : at + part->length;
  const char *to = op == GKG_OP_STRBEFORE ? at : end;
  return gkg_value_set_string(result, from, (size_t)(to - from),
                              whole->language);
}

static bool is_unreserved(char c) {
  return ascii_lower(c) != ascii_upper(c) || (c >= '0' && c <= '9') ||
         c == '-' || c == '_' || c == '.' || c == '~';
}

GkgStatus gkg_function_encode_for_uri(const GkgCall *call, GkgValue *result) {
  static const char hex[] = "0123456789ABCDEF";
  const GkgValue *value = call->arguments;
  if (!gkg_value_is_text(value)) {
    return gkg_value_set_error(result);
  }
  GkgBuffer *text = gkg_evaluator_start_text(call->scope->evaluator);
  for (size_t i = 0; i < value->length && text->length <= GKG_LONGEST_STRING;
       ++i) {
    const unsigned char byte = (unsigned char)value->text[i];
    if (is_unreserved(value->text[i])) {
      gkg_buffer_add_char(text, value->text[i]);
    } else {
      const char escape[] = {'%', hex[byte >> 4], hex[byte & 15]};
      gkg_buffer_add(text, escape, sizeof escape);
    }
  }
  return gkg_evaluator_finish_text(call->scope, GKG_ANY, result);
}

/// RFC 4647's basic filtering.
GkgStatus gkg_function_lang_matches(const GkgCall *call, GkgValue *result) {
  const GkgValue *tag = &call->arguments[0];
  const GkgValue *range = &call->arguments[1];
  if (tag->kind != GKG_VALUE_STRING || range->kind != GKG_VALUE_STRING) {
    return gkg_value_set_error(result);
  }
  if (range->length == 1 && *range->text == '*') {
    return gkg_value_set_truth(result, tag->length > 0);
  }
  bool matches =
      tag->length == range->length ||
      (tag->length > range->length && tag->text[range->length] == '-');
  for (size_t i = 0; matches && i < range->length; ++i) {
    matches = ascii_lower(tag->text[i]) == ascii_lower(range->text[i]);
  }
  return gkg_value_set_truth(result, matches);
}

GkgStatus gkg_function_hash(const GkgCall *call, GkgValue *result) {
  static const struct nettle_hash *const hashes[] = {
      [GKG_OP_MD5] = &nettle_md5,
      [GKG_OP_SHA1] = &nettle_sha1,
      [GKG_OP_SHA256] = &nettle_sha256,
      [GKG_OP_SHA384] = &nettle_sha384,
      [GKG_OP_SHA512] = &nettle_sha512};
  const GkgValue *value = call->arguments;
  if (value->kind != GKG_VALUE_STRING) {
    return gkg_value_set_error(result);
  }
  const struct nettle_hash *hash = hashes[call->expr->op];
  union {
    struct md5_ctx md5;
    struct sha1_ctx sha1;
    struct sha256_ctx sha256;
    struct sha512_ctx sha512;
  } state;
  uint8_t digest[SHA512_DIGEST_SIZE];
  char hex[sizeof digest * 2];
  hash->init(&state);
  hash->update(&state, value->length, (const uint8_t *)value->text);
  hash->digest(&state, hash->digest_size, digest);
  base16_encode_update(hex, hash->digest_size, digest);
  gkg_buffer_add(gkg_evaluator_start_text(call->scope->evaluator), hex,
                 (size_t)hash->digest_size * 2);
  return gkg_evaluator_finish_text(call->scope, GKG_ANY, result);
}
