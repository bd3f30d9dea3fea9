// SPDX-License-Identifier: GPL-2.0
/*
 * Tests the module's own ring code in user space, with threads in place of
 * CPUs.
 */
#include "common/reader.h"
#include "unit.h"

#define PRODUCERS 4
#define RECORDS_EACH 50000

static struct provcap_ring ring;
static int producers_running;

struct tally {
	struct provcap_reader reader;
	u64 delivered, lost, last_seq;
	u64 next_serial[PRODUCERS];
	u64 record[PROVCAP_RECORD_MAX / sizeof(u64)];
};

static void make_ring(u64 cells)
{
	struct provcap_layout layout;

	provcap_ring_plan(&layout, cells);
	provcap_ring_locate(&ring, g_malloc0(layout.map_size), &layout);
	provcap_ring_start(&ring);
}

static struct tally *start_tally(u64 seq)
{
	struct tally *tally = g_new0(struct tally, 1);

	provcap_reader_start(&tally->reader, &ring, seq);
	return tally;
}

/*
 * Every word of the payload is computed from the header, so that a torn record
 * is detected.
 */
static u64 pattern(const struct provcap_record *record, size_t word)
{
	return record->seq * 1000003 + record->time * 31 + word;
}

static void fill(const struct provcap_reservation *reservation, u32 size,
		 u32 producer, u64 serial)
{
	struct provcap_record *record = reservation->data;
	u64 *words = reservation->data;

	*record = (struct provcap_record){
		.size = size,
		.seq = reservation->seq,
		.type = PROVCAP_EVENT_FILE_OPEN,
		.time = serial,
		.process.pid = producer,
	};
	for (size_t i = sizeof(*record) / 8; i < size / 8; i++)
		words[i] = pattern(record, i);
}

static bool produce(u32 size, u32 producer, u64 serial)
{
	struct provcap_reservation reservation;

	if (!provcap_ring_reserve(&ring, size, &reservation)) {
		provcap_ring_skip(&ring, 1);
		return false;
	}
	fill(&reservation, size, producer, serial);
	provcap_ring_commit(&ring, &reservation);
	return true;
}

/* This runs in threads, where Check's own assertions are too slow. */
static bool consume(struct tally *tally)
{
	struct provcap_record *record = (void *)tally->record;
	u64 expected = tally->reader.seq;

	if (!provcap_reader_next(&tally->reader, record))
		return false;
	g_assert_true(!expected || record->seq == expected);
	tally->last_seq = record->seq;
	if (record->type == PROVCAP_EVENT_SENSOR_LOST) {
		tally->lost +=
			provcap_record_number(record, PROVCAP_FIELD_COUNT);
		return true;
	}

	for (size_t i = sizeof(*record) / 8; i < record->size / 8; i++)
		g_assert_true(tally->record[i] == pattern(record, i));
	g_assert_true(record->time >= tally->next_serial[record->process.pid]);
	tally->next_serial[record->process.pid] = record->time + 1;
	tally->delivered++;
	return true;
}

static void consume_all(struct tally *tally)
{
	while (consume(tally))
		;
}

static void *run_producer(void *number)
{
	g_autoptr(GRand) random =
		g_rand_new_with_seed(GPOINTER_TO_UINT(number));
	size_t written = 0;

	for (u64 serial = 0; serial < RECORDS_EACH; serial++) {
		if (produce(104 + 8 * g_rand_int_range(random, 0, 100),
			    GPOINTER_TO_UINT(number), serial))
			written++;
		else
			g_thread_yield();
	}
	g_atomic_int_add(&producers_running, -1);
	return GSIZE_TO_POINTER(written);
}

/* Returns how many records the producers wrote. */
static u64 race(struct tally *tally, bool holds)
{
	GThread *threads[PRODUCERS];
	u64 written = 0;

	producers_running = PRODUCERS;
	for (guint i = 0; i < PRODUCERS; i++)
		threads[i] =
			g_thread_new(NULL, run_producer, GUINT_TO_POINTER(i));
	while (g_atomic_int_get(&producers_running)) {
		if (!consume(tally))
			g_thread_yield();
		if (holds)
			provcap_ring_hold(&ring, tally->reader.position);
	}
	for (int i = 0; i < PRODUCERS; i++)
		written += GPOINTER_TO_SIZE(g_thread_join(threads[i]));
	consume_all(tally);

	ck_assert_uint_eq(tally->delivered + tally->lost,
			  (u64)PRODUCERS * RECORDS_EACH);
	return written;
}

TEST(ring_recorder_gets_all_that_racing_producers_wrote)
{
	g_autofree struct tally *tally = start_tally(1);
	u64 written;

	make_ring(1024);
	ring.hold = 0;
	written = race(tally, true);
	ck_assert_uint_eq(tally->delivered, written);
	ck_assert_uint_gt(ring.control->tail, 4 * ring.cells);
}
END_TEST

TEST(ring_overtaken_observer_sees_no_torn_record)
{
	g_autofree struct tally *tally = start_tally(1);
	u64 written;

	make_ring(256);
	written = race(tally, false);
	ck_assert_uint_gt(tally->delivered, 0);
	ck_assert_uint_lt(tally->delivered, written);
}
END_TEST

TEST(ring_keeps_unread_records_and_counts_a_loss_at_the_end)
{
	g_autofree struct tally *tally = start_tally(1);

	make_ring(256);
	ring.hold = 0;
	for (int i = 0; i < 200; i++)
		ck_assert_int_eq(produce(128, 0, i), i < 128);
	consume_all(tally);
	ck_assert_uint_eq(tally->delivered, 128);
	ck_assert_uint_eq(tally->lost, 72);
}
END_TEST

TEST(ring_never_overwrites_or_shows_an_uncommitted_record)
{
	g_autofree struct tally *tally = start_tally(1);
	struct provcap_reservation stalled;

	make_ring(256);
	ck_assert(provcap_ring_reserve(&ring, 128, &stalled));
	for (int i = 1; i < 200; i++)
		ck_assert_int_eq(produce(128, 0, i), i < 128);
	ck_assert(!consume(tally));

	fill(&stalled, 128, 0, 0);
	provcap_ring_commit(&ring, &stalled);
	consume_all(tally);
	ck_assert_uint_eq(tally->delivered, 128);
	ck_assert(produce(128, 0, 200));
}
END_TEST

TEST(ring_has_room_when_a_recorder_attaches_to_old_history)
{
	make_ring(256);
	for (int i = 0; i < 1000; i++)
		ck_assert(produce(128, 0, i));
	ring.hold = ring.control->tail;
	for (int i = 0; i < 32; i++)
		ck_assert(produce(128, 0, i));
}
END_TEST

TEST(ring_numbers_go_on_past_32_bits)
{
	const u64 start = (1ULL << 32) - 100;
	g_autofree struct tally *tally = start_tally(start);

	make_ring(256);
	*ring.control = (struct provcap_ring_control){
		.head = start << 32 | start,
		.tail = start,
		.recent_seq = start,
	};
	for (int i = 0; i < 1000; i++) {
		ck_assert(produce(256, 0, i));
		if (i % 100 == 0)
			provcap_ring_skip(&ring, 1 << 30);
		consume_all(tally);
	}
	ck_assert_uint_eq(tally->delivered, 1000);
	ck_assert_uint_eq(tally->last_seq, start + 999 + (10ULL << 30));
	ck_assert_uint_eq(tally->reader.position, start + 4000);
}
END_TEST

TEST(ring_takes_the_largest_record_at_its_last_cell)
{
	g_autofree struct tally *tally = start_tally(1);

	make_ring(2048);
	ck_assert(produce(3 * PROVCAP_CELL_SIZE, 0, 0));
	for (int i = 1; i <= 1022; i++) {
		consume_all(tally);
		ck_assert(produce(128, 0, i));
	}
	ck_assert_uint_eq(provcap_ring_head(&ring).position, 2047);
	ck_assert(produce(PROVCAP_RECORD_MAX, 0, 2000));
	ck_assert(!produce(PROVCAP_RECORD_MAX + 8, 0, 2001));
	consume_all(tally);
	ck_assert_uint_eq(tally->delivered, 1024);
}
END_TEST
