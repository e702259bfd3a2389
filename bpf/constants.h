/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the loader tells a policy's program, which the verifier then treats as constants. */
#pragma once

#include "filter/live.h"
#include "filter/state.h"
#include "limit/layout.h"
#include "requests.h"

struct bw_constants {
	struct bw_bounds bounds[BW_SLOTS];
	struct bw_header lists[2]; /* then that of its destinations */
	struct bw_live_header live;
	struct bw_limit_rules rules;
	__u64 sequence;	 /* that of struct bw_state, while this program is the one in force */
	__u32 hook;	 /* enum bw_hook */
	__u32 interface; /* if not 0, the one interface that runs this program */
	__u32 ethernet;	 /* 0: frames start with the IP header */
	__u32 egress;
	__u32 requests; /* 0: the table of requests is not there */
};

/* As a program's sequence: it is never superseded, and has no jump to a successor. */
#define BW_SEQUENCE_NEVER (~0ULL)

#define BW_CONSTANTS_SECTION ".rodata.policy"

/* The sections of a policy's program. libbpf hands one with such a name to the loader to rewrite.
 */
#define BW_XDP_SECTION "policy_xdp"
#define BW_TC_SECTION "policy_tc"
