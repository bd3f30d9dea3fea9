/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets the code in this folder build both into the module and into user space.
 * It includes the few kernel facilities that the code uses or, outside the
 * kernel, defines them on top of the C library and the compiler's atomics.
 */
#ifndef PROVCAP_PORTABLE_H
#define PROVCAP_PORTABLE_H

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/prefetch.h>
#include <linux/socket.h>
#include <linux/string.h>

static inline u64 provcap_now(void)
{
	return ktime_get_real_fast_ns();
}

static inline void provcap_split_time(u64 seconds, struct tm *tm)
{
	time64_to_tm(seconds, 0, tm);
}

static inline void provcap_print_ipv6(char *text, size_t size, const u8 *bytes)
{
	snprintf(text, size, "%pI6c", bytes);
}

#else

#include <arpa/inet.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1UL << (n))
#define DIV_ROUND_UP(n, unit) (((n) + (unit)-1) / (unit))
#define ALIGN(n, unit) (DIV_ROUND_UP((size_t)(n), unit) * (unit))
#define __printf(text, first) __attribute__((format(printf, text, first)))

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)
#define cmpxchg(p, old, new) __sync_val_compare_and_swap(p, old, new)

#ifdef __x86_64__
#define prefetchw(p) __asm__ volatile("prefetchw %0" : : "m"(*(p)))
#else
#define prefetchw(p) __builtin_prefetch(p, 1)
#endif

typedef struct {
	s64 counter;
} atomic64_t;

#define atomic64_read(v) READ_ONCE((v)->counter)
#define atomic64_inc_return(v) __sync_add_and_fetch(&(v)->counter, 1)

static inline u64 provcap_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline void provcap_split_time(u64 seconds, struct tm *tm)
{
	time_t time = (time_t)seconds;

	gmtime_r(&time, tm);
}

static inline void provcap_print_ipv6(char *text, size_t size, const u8 *bytes)
{
	inet_ntop(AF_INET6, bytes, text, size);
}

#endif
#endif
