// SPDX-License-Identifier: GPL-2.0
#include "encoding.h"

#define COMPRESSION_LEVEL 1

ZSTD_CCtx *provcap_encoder_new(void)
{
	ZSTD_CCtx *encoder = ZSTD_createCCtx();

	if (!encoder)
		g_error("out of memory");
	return encoder;
}

/* @header has the size of @records. @stored has PROVCAP_STORED_MAX bytes. */
bool provcap_batch_encode(ZSTD_CCtx *encoder,
			  struct provcap_batch_header *header, void *stored,
			  void *records, GError **error)
{
	size_t size = ZSTD_compressCCtx(encoder, stored, PROVCAP_STORED_MAX,
					records, header->records_size,
					COMPRESSION_LEVEL);

	if (ZSTD_isError(size))
		return provcap_fail(error, "cannot compress records: %s",
				    ZSTD_getErrorName(size));
	header->encoding = PROVCAP_ENCODING_ZSTD;
	header->stored_size = size;
	return true;
}

bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error)
{
	return batch->header.encoding == PROVCAP_ENCODING_ZSTD ||
	       provcap_fail(
		       error,
		       "the journal uses encoding %u, which this program cannot read: use a newer provcap",
		       batch->header.encoding);
}

/*
 * Fill @records, which has PROVCAP_BATCH_MAX aligned bytes. Returns whether they
 * then hold as much as the header says, and nothing but valid records.
 */
bool provcap_batch_decode(const struct provcap_batch *batch, void *records)
{
	size_t size = ZSTD_decompress(records, PROVCAP_BATCH_MAX, batch->stored,
				      batch->header.stored_size);

	if (size != batch->header.records_size)
		return false;
	for (size_t offset = 0; offset < size;) {
		const struct provcap_record *record = records + offset;

		if (!provcap_record_valid(record, size - offset))
			return false;
		offset += record->size;
	}
	return true;
}
