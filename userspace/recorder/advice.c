// SPDX-License-Identifier: GPL-2.0
/* Explains a finished recording's losses, from the module's counts of their causes. */
#include "advice.h"
#include "common/status.h"

static u64 drops(const struct provcap_recorder *recorder, u32 causes)
{
	return provcap_status_drops(&recorder->last_status, causes) -
	       provcap_status_drops(&recorder->first_status, causes);
}

static void add(GString *text, u64 count, const char *reason)
{
	if (count)
		g_string_append_printf(text, "%s%llu %s", text->len ? "; " : "",
				       count, reason);
}

/* Returns how many were lost for each cause and what helps, for the caller to free. */
char *provcap_recorder_advice(const struct provcap_recorder *recorder)
{
	u64 counted = drops(recorder, PROVCAP_ANY_CAUSE);
	u64 by_ring = drops(recorder, PROVCAP_RING_CAUSES);
	u64 by_disk = MIN(by_ring, recorder->dropped_while_full);
	GString *text = g_string_new(NULL);

	add(text, by_disk,
	    "while the disk was full (make room, or give a smaller --max-size)");
	add(text, by_ring - by_disk,
	    "for lack of room in the ring (a larger ring_kb gives the recorder more time, and a policy can exclude a flood)");
	add(text, drops(recorder, BIT(PROVCAP_DROP_TABLE)),
	    "because too many operations were in progress at once, as when very many threads block in a read (the module's tables have a fixed size)");
	add(text, drops(recorder, BIT(PROVCAP_DROP_PROBE)),
	    "because the kernel skipped a return probe, as when very many threads block in one kind of call");
	add(text, recorder->lost - MIN(recorder->lost, counted),
	    "before this recorder started, while none was reading the ring");
	return g_string_free(text, FALSE);
}
