/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's side that faces the disk: waiting for room, and making it. */
#ifndef PROVCAP_APPEND_H
#define PROVCAP_APPEND_H

#include "recorder.h"

bool provcap_store_flush(struct provcap_recorder *recorder, GError **error);
bool provcap_store_end_segment(struct provcap_recorder *recorder,
			       GError **error);
void provcap_store_keep_added(struct provcap_recorder *recorder,
			      struct provcap_record *record);

#endif
