// SPDX-License-Identifier: GPL-2.0
/*
 * Measures contention in the module's own ring and flow cache under real
 * threads, which an instruction count cannot show. It prints the time of each
 * step, with one thread and with one thread on each CPU.
 */
#include <glib.h>
#include <stdlib.h>

#include "common/flow_cache.h"
#include "common/ring.h"

#define STEPS 10000000
#define RECORD_SIZE 192
#define RING_CELLS ((8 << 20) / PROVCAP_CELL_SIZE)

static struct provcap_ring ring;
static struct provcap_cache cache = { .secret = { 1, 2, 3, 4 } };

static void write_record(u64 thread)
{
	struct provcap_reservation reservation;

	if (!provcap_ring_reserve(&ring, RECORD_SIZE, &reservation))
		return provcap_ring_skip(&ring, 1);
	memset(reservation.data, (int)thread, RECORD_SIZE);
	provcap_ring_commit(&ring, &reservation);
}

static void flow_between(u64 source, u64 sink, bool news)
{
	struct provcap_flow flow = { .source.key = source * 0x9e3779b97f4a7c15,
				     .sink.key = sink * 0x9e3779b97f4a7c15 };

	if (provcap_cache_lookup(&cache, &flow) && !news)
		return;
	provcap_cache_deliver(&cache, &flow);
	provcap_cache_remember(&cache, &flow);
}

static void repeat_flow(u64 thread)
{
	flow_between(1, 2 + thread, false);
}

static void new_flow(u64 thread)
{
	flow_between(1, 2 + thread, true);
}

static const struct part {
	const char *name;
	void (*step)(u64 thread);
} parts[] = {
	{ "A record of 192 bytes into the ring", write_record },
	{ "A repeated read of one file", repeat_flow },
	{ "A new flow from one file", new_flow },
}, *part;

static void *run(void *thread)
{
	for (int i = 0; i < STEPS; i++)
		part->step(GPOINTER_TO_UINT(thread));
	return NULL;
}

static double nanoseconds_a_step(guint count)
{
	g_autofree GThread **threads = g_new(GThread *, count);
	gint64 start = g_get_monotonic_time();

	for (guint i = 0; i < count; i++)
		threads[i] = g_thread_new(NULL, run, GUINT_TO_POINTER(i));
	for (guint i = 0; i < count; i++)
		g_thread_join(threads[i]);
	return (double)(g_get_monotonic_time() - start) * 1000 / STEPS;
}

int main(void)
{
	struct provcap_layout layout;

	provcap_ring_plan(&layout, RING_CELLS);
	provcap_ring_locate(&ring, g_aligned_alloc0(1, layout.map_size, 4096),
			    &layout);
	provcap_ring_start(&ring);
	printf("\n| Natively | One thread | Each of %u threads |\n|---|---|---|\n",
	       g_get_num_processors());
	for (part = parts; part < parts + ARRAY_SIZE(parts); part++) {
		double alone = nanoseconds_a_step(1);

		printf("| %s | %.0f ns | %.0f ns |\n", part->name, alone,
		       nanoseconds_a_step(g_get_num_processors()));
	}
	return 0;
}
