/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the records of a batch are compressed and decompressed. */
#ifndef PROVCAP_ENCODING_H
#define PROVCAP_ENCODING_H

#include "segment.h"

#define PROVCAP_ENCODING_DELTA 1

struct provcap_encoder;

struct provcap_encoder *provcap_encoder_new(void);
void provcap_encoder_free(struct provcap_encoder *encoder);
bool provcap_batch_encode(struct provcap_encoder *encoder,
			  struct provcap_batch_header *header, void *stored,
			  const void *records, GError **error);

bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error);
bool provcap_batch_decode(const struct provcap_batch *batch, void *records);

#endif
