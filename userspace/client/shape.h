/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The lookup of one key, compiled for each of a few sets of features as the XDP program is. A
 * handle uses the leanest shape that has all the features of what it has mapped.
 */
#pragma once

#include "client/bloomwall.h"
#include "keys/answer.h"

/* The lean shapes use instructions that the oldest processors lack. Those get the general one. */
#ifdef __x86_64__
#define BW_LEAN_TARGET __attribute__((target("bmi,bmi2")))
#define BW_LEAN_CAN_RUN (__builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
#else
#define BW_LEAN_TARGET
#define BW_LEAN_CAN_RUN true
#endif

/* Each returns as bloomwall_test() does. @version is the one that was read before the shape. */
struct bw_client_shape {
	int (*ipv4)(struct bloomwall *handle, __be32 addr, struct bloomwall_answer *answer,
		    unsigned long version);
	int (*ipv6)(struct bloomwall *handle, const __be32 addr[4], struct bloomwall_answer *answer,
		    unsigned long version);
	int (*tuple)(struct bloomwall *handle, const struct bloomwall_key *key,
		     struct bloomwall_answer *answer, unsigned long version);
	int (*text)(struct bloomwall *handle, const void *text, __u32 length,
		    struct bloomwall_answer *answer, unsigned long version);
	__u32 features;
};

extern const struct bw_client_shape bw_shape_hosts, bw_shape_approximate, bw_shape_addresses,
	bw_shape_general;

/* What a shape turns to when the mappings are not current. */
int bw_test_after_remap(struct bloomwall *handle, const struct bloomwall_key *key,
			struct bloomwall_answer *answer);
int bw_test_ipv4_after_remap(struct bloomwall *handle, __be32 addr,
			     struct bloomwall_answer *answer);
int bw_test_ipv6_after_remap(struct bloomwall *handle, const __be32 addr[4],
			     struct bloomwall_answer *answer);
int bw_test_text_after_remap(struct bloomwall *handle, const void *text, __u32 length,
			     struct bloomwall_answer *answer);

BW_INLINE int bw_deliver(struct bloomwall_answer answer, struct bloomwall_answer *out)
{
	if (out)
		*out = answer;
	return answer.verdict;
}
