/* SPDX-License-Identifier: GPL-2.0 */
/* Appending to a journal. Each writer starts a segment of its own. */
#ifndef PROVCAP_WRITER_H
#define PROVCAP_WRITER_H

#include "lib/entry.h"
#include "lib/error.h"

struct provcap_writer;

struct provcap_writer *provcap_writer_open(const char *folder,
					   const struct provcap_origin *origin,
					   GError **error);
u64 provcap_writer_resume_seq(const struct provcap_writer *writer);

struct provcap_record *provcap_writer_room(struct provcap_writer *writer);
void provcap_writer_keep(struct provcap_writer *writer,
			 const struct provcap_record *record);
bool provcap_writer_flush(struct provcap_writer *writer, GError **error);
bool provcap_writer_sync(struct provcap_writer *writer, GError **error);
void provcap_writer_close(struct provcap_writer *writer);

#endif
