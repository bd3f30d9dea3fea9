/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes numbers as digits. An exported record has some forty numbers, and printf() would take
 * most of the time of an export. Each function returns the end of what it wrote, with no NUL.
 */
#ifndef PROVCAP_DIGITS_H
#define PROVCAP_DIGITS_H

#include "common/portable.h"

/* The room that any number needs, with its sign. */
#define PROVCAP_DIGITS_MAX 21

static inline char *provcap_put_hex(char *at, u64 number)
{
	int count = (67 - __builtin_clzll(number | 1)) / 4;

	for (int i = count; i--; number >>= 4)
		at[i] = "0123456789abcdef"[number & 15];
	return at + count;
}

/* Exactly @count digits, with zeros in front. */
static inline char *provcap_put_digits(char *at, u64 number, int count)
{
	for (int i = count; i--; number /= 10)
		at[i] = (char)('0' + number % 10);
	return at + count;
}

static inline char *provcap_put_decimal(char *at, s64 number)
{
	u64 size = number < 0 ? -(u64)number : (u64)number;
	int count = 1;

	*at = '-';
	for (u64 limit = 10; size >= limit; limit *= 10)
		count++;
	return provcap_put_digits(at + (number < 0), size, count);
}

#endif
