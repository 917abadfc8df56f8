// xsd:dateTime as seconds since 1970, whatever the locale and time zone.
#ifndef GKG_STORE_TIME_H
#define GKG_STORE_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GKG_TIME_SIZE = 40 };

/// Reads an xsd:dateTime, rounding down. No time zone means UTC.
bool gkg_time_parse(const char *text, size_t length, int64_t *seconds);

/// Writes the xsd:dateTime in UTC, such as 2026-03-01T09:30:00Z.
void gkg_time_format(int64_t seconds, char text[GKG_TIME_SIZE]);

#endif
