// SPDX-License-Identifier: GPL-2.0
/* Records each step of the clock. Gradual adjustments, as NTP makes them, are left out. */
#include <linux/ktime.h>
#include <linux/time.h>
#include <linux/timex.h>

#include "denial.h"

static void record_step(s64 milliseconds, int result)
{
	struct provcap_event event;

	if (result >= 0) {
		provcap_event_begin(&event, PROVCAP_EVENT_CLOCK_SET);
		provcap_event_add_number(&event, PROVCAP_FIELD_CLOCK_STEP,
					 milliseconds);
		provcap_event_submit(&event);
	} else if (provcap_denial_begin(&event, "clock", result)) {
		provcap_denial_submit(&event);
	}
}

/* Without a @time, the call sets only the time zone. */
PROVCAP_ENTRY_HOOK(do_sys_settimeofday64, (s64 *, step),
		   (const struct timespec64 *, time),
		   (const struct timezone *, zone))
{
	if (!time)
		return false;
	*step = div_s64(timespec64_to_ns(time) - provcap_now(), NSEC_PER_MSEC);
	return true;
}

PROVCAP_RETURN_HOOK(do_sys_settimeofday64, (s64 *, step), (int, result))
{
	record_step(*step, result);
}

/* The kernel has yet to check @change, and refuses any that overflows here. */
PROVCAP_ENTRY_HOOK(do_adjtimex, (s64 *, step),
		   (struct __kernel_timex *, change))
{
	*step = (u64)change->time.tv_sec * MSEC_PER_SEC +
		div_s64(change->time.tv_usec, change->modes & ADJ_NANO ?
						      NSEC_PER_MSEC :
						      USEC_PER_MSEC);
	return change->modes & ADJ_SETOFFSET;
}

PROVCAP_RETURN_HOOK(do_adjtimex, (s64 *, step), (int, result))
{
	record_step(*step, result);
}

const struct provcap_site provcap_clock_sites[] = {
	{ PROVCAP_RETURN(do_sys_settimeofday64),
	  FOR_EVENT_OR_DENIAL(CLOCK_SET) },
	{ PROVCAP_RETURN(do_adjtimex), FOR_EVENT_OR_DENIAL(CLOCK_SET) },
	{},
};
