// The parts of an xsd:dateTime or xsd:date, and their order.
#ifndef GKG_STORE_DATETIME_H
#define GKG_STORE_DATETIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GKG_SECONDS_PER_DAY = 86400 };

/// A day of the Gregorian calendar. The year before 1 is 0, as in XSD 1.1.
typedef struct {
  int64_t year;
  int month, day;
} GkgDay;

typedef struct {
  int64_t local;          ///< Whole seconds since 1970 on the clock as written.
  const char *fraction;   ///< The digits after the point, in the text read.
  size_t fraction_length; ///< Without trailing zeros.
  int zone_minutes;       ///< East of UTC.
  size_t zone_length;     ///< Of the time zone that ends the text; 0 for none.
} GkgDateTime;

/// Reads an xsd:dateTime, or without `with_time` an xsd:date, which stands for
/// its first instant. A year has at most 11 digits.
bool gkg_datetime_parse(const char *text, size_t length, bool with_time,
                        GkgDateTime *time);

/// Whole seconds since 1970. No time zone means UTC.
static inline int64_t gkg_datetime_instant(const GkgDateTime *time) {
  return time->local - (int64_t)time->zone_minutes * 60;
}

/// Orders two instants, the right one moved `shift` seconds later.
int gkg_datetime_compare(const GkgDateTime *left, const GkgDateTime *right,
                         int64_t shift);

/// The day on which `seconds` since 1970 falls, and how far into it.
GkgDay gkg_datetime_day(int64_t seconds, int *second_of_day);

#endif
