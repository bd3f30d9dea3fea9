// SPDX-License-Identifier: GPL-2.0
/*
 * Compresses the records of a batch, by delta encoding and then zstd, and
 * decompresses them.
 */
#include "encoding.h"

/*
 * Negative levels of zstd leave out entropy coding, which would save a
 * twentieth of the size and take longer than all the rest. Compared with this
 * level, -1 is an eighth smaller and takes a fifth more time, and -5 is a third
 * larger and hardly faster.
 */
#define COMPRESSION_LEVEL (-3)

struct provcap_encoder {
	ZSTD_CCtx *zstd;
	u8 delta[PROVCAP_DELTA_MAX];
};

struct provcap_encoder *provcap_encoder_new(void)
{
	struct provcap_encoder *encoder = g_new(struct provcap_encoder, 1);

	encoder->zstd = ZSTD_createCCtx();
	if (!encoder->zstd)
		g_error("out of memory");
	return encoder;
}

void provcap_encoder_free(struct provcap_encoder *encoder)
{
	ZSTD_freeCCtx(encoder->zstd);
	g_free(encoder);
}

/*
 * Compress @records into @stored, which has PROVCAP_STORED_MAX bytes. This
 * takes the size of the records from @header, and sets its encoding and stored
 * size.
 */
bool provcap_batch_encode(struct provcap_encoder *encoder,
			  struct provcap_batch_header *header, void *stored,
			  const void *records, GError **error)
{
	size_t size = ZSTD_compressCCtx(
		encoder->zstd, stored, PROVCAP_STORED_MAX, encoder->delta,
		provcap_delta_encode(encoder->delta, records,
				     header->records_size),
		COMPRESSION_LEVEL);

	if (ZSTD_isError(size))
		return provcap_fail(error, "cannot compress records: %s",
				    ZSTD_getErrorName(size));
	header->encoding = PROVCAP_ENCODING_DELTA;
	header->stored_size = size;
	return true;
}

bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error)
{
	return batch->header.encoding == PROVCAP_ENCODING_DELTA ||
	       provcap_fail(
		       error,
		       "the journal uses encoding %u, which this program cannot read: use a newer provcap",
		       batch->header.encoding);
}

/*
 * Decompress @batch into @records, which has PROVCAP_BATCH_MAX aligned bytes.
 * Returns whether the result has the size that the header gives, and consists
 * of valid records.
 */
bool provcap_batch_decode(const struct provcap_batch *batch, void *records)
{
	size_t room = PROVCAP_DELTA_BOUND((size_t)batch->header.records_size);
	g_autofree u8 *delta = g_malloc(room);
	size_t size = ZSTD_decompress(delta, room, batch->stored,
				      batch->header.stored_size);

	return !ZSTD_isError(size) &&
	       provcap_delta_decode(records, batch->header.records_size, delta,
				    size);
}
