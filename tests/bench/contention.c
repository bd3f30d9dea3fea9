// SPDX-License-Identifier: GPL-2.0
/*
 * Measures contention in the module's own ring and flow cache under real
 * threads, which an instruction count cannot show. It prints the time of each
 * step, with one thread and with one thread on each CPU. Then it measures how long a
 * cache line takes to move between two cores, and models more cores from that.
 */
#include <glib.h>
#include <stdlib.h>

#include "common/flow_cache.h"
#include "common/ring.h"

#define STEPS 2000000
#define RUNS 9
#define MODELLED_CORES 64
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

/* Two threads take strict turns, so each step moves the line once in each direction. */
static void pass_line(u64 thread)
{
	static u64 turn __attribute__((aligned(128)));

	while (cmpxchg(&turn, thread, !thread) != thread)
		;
}

static const struct part {
	const char *name;
	void (*step)(u64 thread);
} parts[] = {
	{ "A record of 192 bytes into the ring", write_record },
	{ "A repeated read of one file", repeat_flow },
	{ "A new flow from one file", new_flow },
}, handover = { NULL, pass_line }, *part;

static void *run(void *thread)
{
	for (int i = 0; i < STEPS; i++)
		part->step(GPOINTER_TO_UINT(thread));
	return NULL;
}

static double time_once(guint count)
{
	g_autofree GThread **threads = g_new(GThread *, count);
	gint64 start = g_get_monotonic_time();

	for (guint i = 0; i < count; i++)
		threads[i] = g_thread_new(NULL, run, GUINT_TO_POINTER(i));
	for (guint i = 0; i < count; i++)
		g_thread_join(threads[i]);
	return (double)(g_get_monotonic_time() - start) * 1000 / STEPS;
}

static int compare_times(const void *first, const void *second)
{
	double a = *(const double *)first, b = *(const double *)second;

	return (a > b) - (a < b);
}

/* The median, because the host may move a virtual CPU between runs. */
static double nanoseconds_a_step(guint count)
{
	double times[RUNS];

	for (int run = 0; run < RUNS; run++)
		times[run] = time_once(count);
	qsort(times, RUNS, sizeof(*times), compare_times);
	return times[RUNS / 2];
}

/*
 * Mean value analysis of a closed queue: each core works for @gap nanoseconds, and then needs the
 * line of the ring's head, which serves one core in @move nanoseconds. No cmpxchg fails.
 */
static void model(double move, double gap)
{
	double queue = 0, wait = 0, rate = 0;

	for (int cores = 1; cores <= MODELLED_CORES; cores++) {
		wait = move * (1 + queue);
		rate = cores / (gap + wait);
		queue = rate * wait;
	}
	printf("| %.0f | %.1f M | %.0f%% | %.0f ns |\n", 1e9 / gap, rate * 1e3,
	       100 * rate * move, wait);
}

int main(void)
{
	struct provcap_layout layout;
	double move;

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
	if (g_get_num_processors() < 2)
		return 0;

	part = &handover;
	move = nanoseconds_a_step(2) / 2;
	printf("\nA cache line moves between two cores in %.0f ns. A model of %d cores gives:\n\n"
	       "| Records a second on each | In all | The head is busy | Time to get it |\n|---|---|---|---|\n",
	       move, MODELLED_CORES);
	for (int gap = 100000; gap >= 1000; gap /= 10)
		model(move, gap);
	return 0;
}
