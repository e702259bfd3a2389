/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What differs between the three places that compile bpf/filter/: BPF, the module, userspace. */
#pragma once

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#elif defined(__bpf__)
#include <stdbool.h>
#include <stddef.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <time.h>
#endif

/* With a sanitizer's checks in every copy, inlining all of the lookup takes minutes to compile. */
#ifdef BW_SANITIZED
#define BW_INLINE static inline
#define BW_FLATTEN
#else
#define BW_INLINE static inline __attribute__((__always_inline__))
#define BW_FLATTEN __attribute__((__flatten__))
#endif

/*
 * In BPF a global function is verified once, not once for each path that reaches it. The price is
 * a call, and that its pointer arguments must be checked for NULL. minsize keeps clang from
 * rotating its loops so that they fall through into their own start, which 6.1 refuses as a
 * back-edge.
 */
#ifdef __bpf__
#define BW_OUTLINE __attribute__((__noinline__, __minsize__))
#else
#define BW_OUTLINE static inline
#endif

/*
 * The first keeps clang from rewriting arithmetic into branches, or into forms the verifier cannot
 * bound. The second makes callers pass an argument that a shape has no use for, as it demands.
 */
#ifdef __bpf__
#define BW_OPAQUE(value) __asm__("" : "+r"(value))
#define BW_KEEP(argument) __asm__ volatile("" : : "r"(argument))
#else
#define BW_OPAQUE(value) ((void)0)
#define BW_KEEP(argument) ((void)0)
#endif

/* Shifts by any count, modulo the width. BPF defines its shifts so, but clang would mask the count.
 */
BW_INLINE __u32 bw_shift_down(__u32 value, __u32 count)
{
#ifdef __bpf__
	__asm__("%0 >>= %1" : "+w"(value) : "w"(count));
	return value;
#else
	return value >> count % 32;
#endif
}

BW_INLINE __u64 bw_shift_down64(__u64 value, __u64 count)
{
#ifdef __bpf__
	__asm__("%0 >>= %1" : "+r"(value) : "r"(count));
	return value;
#else
	return value >> count % 64;
#endif
}

/* One access to a field that another process uses at the same time. */
#ifdef __bpf__
#define BW_ACQUIRE(field) (*(const volatile __typeof__(field) *)&(field))
#else
#define BW_ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define BW_RELAXED(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define BW_RELEASE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#endif

#define BW_PRAGMA(text) _Pragma(#text)
#define BW_UNROLL(count) BW_PRAGMA(GCC unroll count)

#define BW_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define BW_SECOND 1000000000ULL
#define BW_FOREVER (~0ULL)

/* CLOCK_BOOTTIME in nanoseconds: the clock of every expiry. */
BW_INLINE __u64 bw_now(void)
{
#ifdef __KERNEL__
	return ktime_get_boottime_ns();
#elif defined(__bpf__)
	return bpf_ktime_get_boot_ns();
#else
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return (__u64)now.tv_sec * BW_SECOND + (__u64)now.tv_nsec;
#endif
}

/* Whether an expiry lies ahead. 0 and BW_FOREVER do not read the clock. */
BW_INLINE bool bw_in_force(__u64 until)
{
	return until == BW_FOREVER || (until && bw_now() < until);
}
