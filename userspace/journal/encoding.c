// SPDX-License-Identifier: GPL-2.0
/*
 * Compresses the records of a batch, by delta encoding and then zstd, and
 * decompresses them.
 */
#include "encoding.h"

/*
 * Negative levels of zstd leave out entropy coding, which takes longer than all the rest.
 * Compared with this level, -1 is a twentieth smaller and takes a twelfth more time, and -7 is a
 * sixth larger and takes a seventh less.
 */
#define COMPRESSION_LEVEL (-3)

/* The most that a reader has to keep of a run's stream is two to this power. */
#define RUN_WINDOW_LOG 19

struct provcap_encoder {
	ZSTD_CCtx *zstd;
	ZSTD_CCtx *run;
	struct provcap_delta_history history;
	u8 changes[PROVCAP_DELTA_MAX];
	u8 times[PROVCAP_TIMES_MAX];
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

/* In a run, the stream is flushed, so that a reader gets all of the batch without the next. */
static size_t compress(struct provcap_encoder *encoder,
		       enum provcap_batch_form form, void *stored,
		       struct provcap_bytes changes)
{
	ZSTD_outBuffer out = { stored, ZSTD_COMPRESSBOUND(PROVCAP_DELTA_MAX),
			       0 };
	ZSTD_inBuffer in = { changes.data, changes.size, 0 };
	size_t left;

	if (form == PROVCAP_BATCH_ALONE)
		return ZSTD_compressCCtx(encoder->zstd, out.dst, out.size,
					 in.src, in.size, COMPRESSION_LEVEL);
	left = ZSTD_compressStream2(encoder->run, &out, &in, ZSTD_e_flush);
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
	struct provcap_delta delta;
	size_t size;
	void *frame;

	if (form != PROVCAP_BATCH_CONTINUES_RUN)
		encoder->history = (struct provcap_delta_history){ 0 };
	if (form == PROVCAP_BATCH_BEGINS_RUN)
		ZSTD_CCtx_reset(encoder->run, ZSTD_reset_session_only);
	delta = provcap_delta_encode(&encoder->history, encoder->changes,
				     encoder->times, records,
				     header->records_size);
	frame = mempcpy(provcap_pack(stored, delta.times.size),
			delta.times.data, delta.times.size);
	size = compress(encoder, form, frame, delta.changes);
	if (ZSTD_isError(size))
		return provcap_fail(error, "cannot compress records: %s",
				    ZSTD_getErrorName(size));
	header->encoding = form == PROVCAP_BATCH_ALONE ?
				   PROVCAP_ENCODING_DELTA :
				   PROVCAP_ENCODING_RUN;
	header->stored_size = frame + size - stored;
	return true;
}

void provcap_decoder_clear(struct provcap_decoder *decoder)
{
	ZSTD_freeDCtx(g_steal_pointer(&decoder->zstd));
}

bool provcap_batch_is_decodable(const struct provcap_batch *batch,
				GError **error)
{
	return (batch->header.encoding >= PROVCAP_ENCODING_FIRST_DELTA &&
		batch->header.encoding <= PROVCAP_ENCODING_RUN) ||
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
			 const struct provcap_batch *batch,
			 struct provcap_unpacker frame)
{
	ZSTD_outBuffer out = {
		decoder->delta,
		PROVCAP_DELTA_BOUND((size_t)batch->header.records_size), 0
	};
	ZSTD_inBuffer in = { frame.at, frame.end - frame.at, 0 };
	size_t hint;

	if (!provcap_encoding_is_run(batch->header.encoding))
		return ZSTD_decompressDCtx(decoder->zstd, out.dst, out.size,
					   in.src, in.size);
	hint = ZSTD_decompressStream(decoder->zstd, &out, &in);
	return ZSTD_isError(hint) ? hint : out.pos;
}

static bool decode(struct provcap_decoder *decoder,
		   const struct provcap_batch *batch)
{
	struct provcap_unpacker stored = provcap_unpacker(
		provcap_bytes_at(batch->stored, batch->header.stored_size));
	bool has_times = batch->header.encoding >= PROVCAP_ENCODING_DELTA;
	void *records = (void *)decoder->records + decoder->size;
	struct provcap_delta delta;

	if (has_times)
		delta.times =
			provcap_unpack_bytes(&stored, provcap_unpack(&stored));
	delta.changes = provcap_bytes_at(decoder->delta,
					 decompress(decoder, batch, stored));
	if (stored.failed || ZSTD_isError(delta.changes.size))
		return false;
	if (has_times)
		return provcap_delta_decode(&decoder->history, records,
					    batch->header.records_size, delta);
	return provcap_delta_decode_first(&decoder->history, records,
					  batch->header.records_size,
					  delta.changes);
}

/*
 * Decompress @batch. The records of a short batch are appended to those of its run, and those
 * of any other replace them. Returns whether they have the size that the header gives, and are
 * valid. If not, none is added, and the rest of the run fails too.
 */
bool provcap_batch_decode(struct provcap_decoder *decoder,
			  const struct provcap_batch *batch)
{
	size_t wanted = batch->header.records_size;

	if (!batch->is_short)
		start_anew(decoder);
	if (!decoder->in_run || decoder->size + wanted > PROVCAP_BATCH_MAX)
		return decoder->in_run = false;
	decoder->in_run = decode(decoder, batch);
	decoder->size += decoder->in_run ? wanted : 0;
	return decoder->in_run;
}
