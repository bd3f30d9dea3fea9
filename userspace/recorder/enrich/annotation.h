/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records of what a reader finds out while it still can. Each is one allocation,
 * which grows as fields are added. Whoever hands it on gives it its number.
 */
#ifndef PROVCAP_ANNOTATION_H
#define PROVCAP_ANNOTATION_H

#include "records/entry.h"

struct provcap_record *provcap_added_new(u16 type,
					 const struct provcap_process *process);
void provcap_added_put(struct provcap_record **record, u16 id,
		       const void *value, size_t size);
void provcap_added_put_number(struct provcap_record **record, u16 id,
			      s64 number);
void provcap_added_put_string(struct provcap_record **record, u16 id,
			      const char *string);

#endif
