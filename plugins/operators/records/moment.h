/* Reading the time of an event. */
#ifndef RECORDS_MOMENT_H
#define RECORDS_MOMENT_H

#include <weir/value.h>

#define LATEST_MOMENT 1e11 /* seconds; a larger number is likely in milliseconds */

/* Seconds since 1970, from a number, or from text such as 2026-03-01T12:30:05.25+01:00, which is in
 * UTC if it names no zone. */
bool moment_of(const weir_value *value, double *seconds);

#endif
