/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the records of a batch are compressed and decompressed. */
#ifndef PROVCAP_ENCODING_H
#define PROVCAP_ENCODING_H

#include "segment.h"

struct provcap_encoder;

enum provcap_batch_form {
	PROVCAP_BATCH_ALONE,
	PROVCAP_BATCH_BEGINS_RUN,
	/* The records of the run so far must still be where they were. */
	PROVCAP_BATCH_CONTINUES_RUN,
};

struct provcap_encoder *provcap_encoder_new(void);
void provcap_encoder_free(struct provcap_encoder *encoder);
bool provcap_batch_encode(struct provcap_encoder *encoder,
			  enum provcap_batch_form form,
			  struct provcap_batch_header *header, void *stored,
			  const void *records, GError **error);

/* It starts as zero. */
struct provcap_decoder {
	size_t size; /* of @records */
	u64 records[PROVCAP_BATCH_MAX /
		    sizeof(u64)]; /* of the last batch, or of its run */
	/* Private. */
	bool in_run;
	ZSTD_DCtx *zstd;
	struct provcap_delta_history history;
	u8 delta[PROVCAP_DELTA_MAX];
};

void provcap_decoder_clear(struct provcap_decoder *decoder);
bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error);
bool provcap_batch_decode(struct provcap_decoder *decoder,
			  const struct provcap_batch *batch);

#endif
