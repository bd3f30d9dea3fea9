/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the recorder's internal functions for appending to its journal. */
#ifndef PROVCAP_APPEND_H
#define PROVCAP_APPEND_H

#include "recorder.h"

bool provcap_append_flush(struct provcap_recorder *recorder, GError **error);
bool provcap_append_end_segment(struct provcap_recorder *recorder,
				GError **error);
void provcap_append_annotation(struct provcap_recorder *recorder,
			       struct provcap_record *record);

#endif
