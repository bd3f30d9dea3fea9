/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdint.h>
#include <stdio.h>

#include "common/record.h"
#include "util/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

FILE *nowhere(void);
/* The same empty folder each time. */
const char *empty_folder(void);
/* The valid record at *@offset of @bytes, in memory of just its size, or NULL. */
struct provcap_record *next_record(const uint8_t *bytes, size_t size,
				   size_t *offset);

#endif
