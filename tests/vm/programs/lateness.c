// SPDX-License-Identifier: GPL-2.0
/*
 * Asks to be woken every 50 microseconds, at the highest real-time priority. Once it is
 * terminated, it prints by how many nanoseconds its latest wakeup was late.
 */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "must.h"

#define PERIOD 50000L

static volatile sig_atomic_t stopping;

static void stop(int signal)
{
	stopping = 1;
}

static long now(void)
{
	struct timespec time;

	MUST(clock_gettime(CLOCK_MONOTONIC, &time));
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

int main(void)
{
	long latest = 0;

	MUST(mlockall(MCL_CURRENT));
	MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }));
	signal(SIGTERM, stop);
	while (!stopping) {
		long due = now() + PERIOD, late;

		nanosleep(&(struct timespec){ .tv_nsec = PERIOD }, NULL);
		late = now() - due;
		if (late > latest)
			latest = late;
	}
	printf("%ld\n", latest);
	return 0;
}
