/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the reader library, which reads records from a journal or from the
 * device. See libprovcap(3).
 *
 * The functions declared here keep working in later releases. The other symbols in
 * the library are internal and may change.
 */
#ifndef LIBPROVCAP_H
#define LIBPROVCAP_H

#include <provcap/record.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct provcap_source;

/* These never return NULL. If opening failed, provcap_source_error() says why. */
struct provcap_source *provcap_source_open_journal(const char *folder);
struct provcap_source *provcap_source_open_device(void);
void provcap_source_close(struct provcap_source *source);

/*
 * Returns the next record, which is valid until the next call. Returns NULL after
 * an error, or when there is no more to read at present; a later call may find
 * more.
 */
const struct provcap_record *provcap_source_next(struct provcap_source *source);
/*
 * Returns the current record as "provcap export --format json" prints it. The text
 * is valid as long as the record is.
 */
const char *provcap_source_json(struct provcap_source *source);
/*
 * For the device, returns a descriptor that becomes readable when there may be new
 * records. For a journal, returns -1.
 */
int provcap_source_fd(const struct provcap_source *source);
/*
 * Returns NULL unless something has failed. A source does not recover from an
 * error.
 */
const char *provcap_source_error(const struct provcap_source *source);
/*
 * Describes damage, or an unclean end of recording, that the last call of
 * provcap_source_next() read past. Returns NULL if there was none.
 */
const char *provcap_source_warning(const struct provcap_source *source);

/*
 * Returns a name such as "file.open", or NULL for a type that is newer than the
 * library.
 */
const char *provcap_type_name(unsigned int type);
/*
 * Returns the value of the field with that PROVCAP_FIELD_* number, or NULL if the
 * record has none. Sets *@size to its length, unless @size is NULL.
 */
const void *provcap_record_value(const struct provcap_record *record,
				 unsigned int field, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
