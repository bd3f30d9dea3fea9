/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the functions that format a record as one line of printable ASCII.
 */
#ifndef PROVCAP_TEXT_H
#define PROVCAP_TEXT_H

#include "record.h"

/* An escaped byte takes four characters. */
#define PROVCAP_LINE_MAX (4 * PROVCAP_RECORD_MAX + 1024)
#define PROVCAP_TIME_MAX 48
#define PROVCAP_ADDRESS_MAX 56

size_t provcap_text_record(char *line, const struct provcap_record *record);
void provcap_text_time(char *text, u64 time);
void provcap_text_address(char *text, const struct provcap_address *address);

#endif
