/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes, durations and times as people type them. Errors are of usage. */
#ifndef PROVCAP_UNITS_H
#define PROVCAP_UNITS_H

#include "common/portable.h"
#include "error.h"

/* Each leaves its result alone if @text is NULL. */
bool provcap_parse_size(const char *text, u64 *bytes, GError **error);
bool provcap_parse_duration(const char *text, u64 *seconds, GError **error);
bool provcap_parse_time(const char *text, u64 *time, GError **error);

#endif
