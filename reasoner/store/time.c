#include "store/time.h"

#include "store/datetime.h"

#include <inttypes.h>
#include <stdio.h>

bool gkg_time_parse(const char *text, size_t length, int64_t *seconds) {
  GkgDateTime time;
  if (!gkg_datetime_parse(text, length, true, &time)) {
    return false;
  }
  *seconds = gkg_datetime_instant(&time);
  return true;
}

void gkg_time_format(int64_t seconds, char text[GKG_TIME_SIZE]) {
  int clock = 0;
  const GkgDay day = gkg_datetime_day(seconds, &clock);
  const int length = snprintf(text, GKG_TIME_SIZE, "%.4" PRId64 "-", day.year);
  snprintf(text + length, GKG_TIME_SIZE - (size_t)length,
           "%02d-%02dT%02d:%02d:%02dZ", day.month, day.day, clock / 3600,
           clock / 60 % 60, clock % 60);
}
