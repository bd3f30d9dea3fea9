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

/* The most that a reader has to keep of a run's stream is two to this power. */
#define RUN_WINDOW_LOG 19

struct provcap_encoder {
	ZSTD_CCtx *zstd;
	ZSTD_CCtx *run;
	struct provcap_delta_history history;
	u8 delta[PROVCAP_DELTA_MAX];
};

struct provcap_encoder *provcap_encoder_new(void)
{
	struct provcap_encoder *encoder = g_new(struct provcap_encoder, 1);

	encoder->zstd = ZSTD_createCCtx();
	encoder->run = ZSTD_createCCtx();
	if (!encoder->zstd || !encoder->run)
		g_error("out of memory");
	ZSTD_CCtx_setParameter(encoder->run, ZSTD_c_compressionLevel,
			       COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(encoder->run, ZSTD_c_windowLog, RUN_WINDOW_LOG);
	return encoder;
}

void provcap_encoder_free(struct provcap_encoder *encoder)
{
	ZSTD_freeCCtx(encoder->zstd);
	ZSTD_freeCCtx(encoder->run);
	g_free(encoder);
}

/* The stream is flushed, so that a reader gets all of the batch without the next. */
static size_t compress_in_run(struct provcap_encoder *encoder, void *stored,
			      size_t size)
{
	ZSTD_outBuffer out = { stored, PROVCAP_STORED_MAX, 0 };
	ZSTD_inBuffer in = { encoder->delta, size, 0 };
	size_t left =
		ZSTD_compressStream2(encoder->run, &out, &in, ZSTD_e_flush);

	return ZSTD_isError(left) ? left : out.pos;
}

/*
 * Compress @records into @stored, which has PROVCAP_STORED_MAX bytes. This
 * takes the size of the records from @header, and sets its encoding and stored
 * size.
 */
bool provcap_batch_encode(struct provcap_encoder *encoder,
			  enum provcap_batch_form form,
			  struct provcap_batch_header *header, void *stored,
			  const void *records, GError **error)
{
	size_t size;

	if (form != PROVCAP_BATCH_CONTINUES_RUN)
		encoder->history = (struct provcap_delta_history){ 0 };
	if (form == PROVCAP_BATCH_BEGINS_RUN)
		ZSTD_CCtx_reset(encoder->run, ZSTD_reset_session_only);
	size = provcap_delta_encode(&encoder->history, encoder->delta, records,
				    header->records_size);
	size = form == PROVCAP_BATCH_ALONE ?
		       ZSTD_compressCCtx(encoder->zstd, stored,
					 PROVCAP_STORED_MAX, encoder->delta,
					 size, COMPRESSION_LEVEL) :
		       compress_in_run(encoder, stored, size);
	if (ZSTD_isError(size))
		return provcap_fail(error, "cannot compress records: %s",
				    ZSTD_getErrorName(size));
	header->encoding = form == PROVCAP_BATCH_ALONE ?
				   PROVCAP_ENCODING_DELTA :
				   PROVCAP_ENCODING_RUN;
	header->stored_size = size;
	return true;
}

void provcap_decoder_clear(struct provcap_decoder *decoder)
{
	ZSTD_freeDCtx(g_steal_pointer(&decoder->zstd));
}

bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error)
{
	return batch->header.encoding == PROVCAP_ENCODING_DELTA ||
	       batch->header.encoding == PROVCAP_ENCODING_RUN ||
	       provcap_fail(
		       error,
		       "the journal uses encoding %u, which this program cannot read: use a newer provcap",
		       batch->header.encoding);
}

static void start_anew(struct provcap_decoder *decoder)
{
	if (!decoder->zstd) {
		decoder->zstd = ZSTD_createDCtx();
		ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
				       RUN_WINDOW_LOG);
	}
	ZSTD_DCtx_reset(decoder->zstd, ZSTD_reset_session_only);
	decoder->history = (struct provcap_delta_history){ 0 };
	decoder->size = 0;
	decoder->in_run = true;
}

static size_t decompress(struct provcap_decoder *decoder,
			 const struct provcap_batch *batch)
{
	ZSTD_outBuffer out = {
		decoder->delta,
		PROVCAP_DELTA_BOUND((size_t)batch->header.records_size), 0
	};
	ZSTD_inBuffer in = { batch->stored, batch->header.stored_size, 0 };
	size_t hint;

	if (batch->header.encoding == PROVCAP_ENCODING_DELTA)
		return ZSTD_decompressDCtx(decoder->zstd, out.dst, out.size,
					   in.src, in.size);
	hint = ZSTD_decompressStream(decoder->zstd, &out, &in);
	return ZSTD_isError(hint) ? hint : out.pos;
}

/*
 * Decompress @batch. The records of a short batch are appended to those of its run, and those
 * of any other replace them. Returns whether they have the size that the header gives, and are
 * valid. If not, none is added, and the rest of the run fails too.
 */
bool provcap_batch_decode(struct provcap_decoder *decoder,
			  const struct provcap_batch *batch)
{
	size_t wanted = batch->header.records_size, size;

	if (!batch->is_short)
		start_anew(decoder);
	if (!decoder->in_run || decoder->size + wanted > PROVCAP_BATCH_MAX)
		return decoder->in_run = false;
	size = decompress(decoder, batch);
	decoder->in_run =
		!ZSTD_isError(size) &&
		provcap_delta_decode(&decoder->history,
				     (void *)decoder->records + decoder->size,
				     wanted, decoder->delta, size);
	decoder->size += decoder->in_run ? wanted : 0;
	return decoder->in_run;
}
