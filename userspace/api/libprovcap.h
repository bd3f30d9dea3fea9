/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The reader library: records from a journal or from the device. See libprovcap(3).
 * These functions keep working in later releases; no other symbol of it does.
 */
#ifndef LIBPROVCAP_H
#define LIBPROVCAP_H

#include <provcap/record.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct provcap_source;

/* Never NULL: if it could not be opened, provcap_source_error() says why. */
struct provcap_source *provcap_source_open_journal(const char *folder);
struct provcap_source *provcap_source_open_device(void);
void provcap_source_close(struct provcap_source *source);

/* NULL at the end, for now, or after an error. It lasts until the next call. */
const struct provcap_record *provcap_source_next(struct provcap_source *source);
/* That record as "provcap export --format json" prints it. It lasts as long. */
const char *provcap_source_json(struct provcap_source *source);
/* Of the device: readable when there may be more after the end. Otherwise -1. */
int provcap_source_fd(const struct provcap_source *source);
/* NULL unless something has failed, which is for good. */
const char *provcap_source_error(const struct provcap_source *source);
/* Damage or an unclean end that the last provcap_source_next() passed, or NULL. */
const char *provcap_source_warning(const struct provcap_source *source);

/* NULL for a type that is newer than the library. */
const char *provcap_type_name(unsigned int type);
/* The value of the field with that PROVCAP_FIELD_* number, or NULL. */
const void *provcap_record_value(const struct provcap_record *record,
				 unsigned int field, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
