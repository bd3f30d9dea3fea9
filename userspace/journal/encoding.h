/* SPDX-License-Identifier: GPL-2.0 */
/* How the records of a batch are stored. */
#ifndef PROVCAP_ENCODING_H
#define PROVCAP_ENCODING_H

#include "segment.h"

#define PROVCAP_ENCODING_ZSTD 1

ZSTD_CCtx *provcap_encoder_new(void);
bool provcap_batch_encode(ZSTD_CCtx *encoder,
			  struct provcap_batch_header *header, void *stored,
			  void *records, GError **error);

bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error);
bool provcap_batch_decode(const struct provcap_batch *batch, void *records);

#endif
