#include "store/datetime.h"

#include <string.h>

enum {
  LONGEST_YEAR = 11,
  DAYS_PER_ERA = 146097, // The calendar repeats every 400 years.
  DAYS_TO_1970 = 719468, // From 1 March of year 0.
};

typedef struct {
  const char *at, *end;
} Cursor;

static bool at_digit(const Cursor *cursor) {
  return cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9';
}

static bool skip(Cursor *cursor, char expected) {
  const bool found = cursor->at < cursor->end && *cursor->at == expected;
  cursor->at += found;
  return found;
}

static bool read_pair(Cursor *cursor, int least, int most, int *value) {
  *value = 0;
  for (int i = 0; i < 2; ++i) {
    if (!at_digit(cursor)) {
      return false;
    }
    *value = *value * 10 + (*cursor->at++ - '0');
  }
  return *value >= least && *value <= most;
}

static bool read_year(Cursor *cursor, int64_t *year) {
  const bool negative = skip(cursor, '-');
  const char *start = cursor->at;
  int64_t value = 0;
  while (at_digit(cursor) && cursor->at - start < LONGEST_YEAR) {
    value = value * 10 + (*cursor->at++ - '0');
  }
  *year = negative ? -value : value;
  const ptrdiff_t digits = cursor->at - start;
  return digits == 4 || (digits > 4 && *start != '0');
}

static int days_in_month(int64_t year, int month) {
  static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return days[month - 1] + (month == 2 && leap);
}

static int64_t divide_down(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

// Years are counted from March in both directions, which puts leap days last.
static int64_t days_before_year(int64_t year) {
  return year * 365 + divide_down(year, 4) - divide_down(year, 100) +
         divide_down(year, 400);
}

static int days_before_month(int months_from_march) {
  return (153 * months_from_march + 2) / 5;
}

static bool read_day(Cursor *cursor, GkgDateTime *time) {
  GkgDay day = {0};
  if (!read_year(cursor, &day.year) || !skip(cursor, '-') ||
      !read_pair(cursor, 1, 12, &day.month) || !skip(cursor, '-') ||
      !read_pair(cursor, 1, days_in_month(day.year, day.month), &day.day)) {
    return false;
  }
  const int64_t days = days_before_year(day.year - (day.month < 3)) +
                       days_before_month((day.month + 9) % 12) + day.day - 1;
  time->local = (days - DAYS_TO_1970) * GKG_SECONDS_PER_DAY;
  return true;
}

static bool read_fraction(Cursor *cursor, GkgDateTime *time) {
  if (!skip(cursor, '.')) {
    return true;
  }
  time->fraction = cursor->at;
  while (at_digit(cursor)) {
    if (*cursor->at++ != '0') {
      time->fraction_length = (size_t)(cursor->at - time->fraction);
    }
  }
  return cursor->at > time->fraction;
}

static bool read_clock(Cursor *cursor, GkgDateTime *time) {
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!skip(cursor, 'T') || !read_pair(cursor, 0, 24, &hour) ||
      !skip(cursor, ':') || !read_pair(cursor, 0, 59, &minute) ||
      !skip(cursor, ':') || !read_pair(cursor, 0, 59, &second) ||
      !read_fraction(cursor, time)) {
    return false;
  }
  time->local += hour * 3600 + minute * 60 + second;
  return hour < 24 || (!minute && !second && !time->fraction_length);
}

static bool read_zone(Cursor *cursor, GkgDateTime *time) {
  time->zone_length = (size_t)(cursor->end - cursor->at);
  if (!time->zone_length || skip(cursor, 'Z')) {
    return true;
  }
  const bool west = skip(cursor, '-');
  int hours = 0;
  int minutes = 0;
  if ((!west && !skip(cursor, '+')) || !read_pair(cursor, 0, 14, &hours) ||
      !skip(cursor, ':') ||
      !read_pair(cursor, 0, hours == 14 ? 0 : 59, &minutes)) {
    return false;
  }
  time->zone_minutes = (hours * 60 + minutes) * (west ? -1 : 1);
  return true;
}

bool gkg_datetime_parse(const char *text, size_t length, bool with_time,
                        GkgDateTime *time) {
  Cursor cursor = {text, text + length};
  *time = (GkgDateTime){.fraction = ""};
  return read_day(&cursor, time) && (!with_time || read_clock(&cursor, time)) &&
         read_zone(&cursor, time) && cursor.at == cursor.end;
}

int gkg_datetime_compare(const GkgDateTime *left, const GkgDateTime *right,
                         int64_t shift) {
  const int64_t a = gkg_datetime_instant(left);
  const int64_t b = gkg_datetime_instant(right) + shift;
  if (a != b) {
    return a < b ? -1 : 1;
  }
  const size_t a_length = left->fraction_length;
  const size_t b_length = right->fraction_length;
  const int order = memcmp(left->fraction, right->fraction,
                           a_length < b_length ? a_length : b_length);
  return order ? order : (a_length > b_length) - (a_length < b_length);
}

GkgDay gkg_datetime_day(int64_t seconds, int *second_of_day) {
  const int rest = (int)(seconds % GKG_SECONDS_PER_DAY);
  *second_of_day = rest < 0 ? rest + GKG_SECONDS_PER_DAY : rest;
  const int64_t days = divide_down(seconds, GKG_SECONDS_PER_DAY) + DAYS_TO_1970;
  int64_t year = divide_down(days * 400, DAYS_PER_ERA) + 1;
  while (days_before_year(year) > days) {
    --year;
  }
  const int day_of_year = (int)(days - days_before_year(year));
  const int from_march = (5 * day_of_year + 2) / 153;
  const int month = (from_march + 2) % 12 + 1;
  return (GkgDay){year + (month < 3), month,
                  day_of_year - days_before_month(from_march) + 1};
}
