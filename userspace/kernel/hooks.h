/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The kinds of hook. */
#pragma once

#include <net/if_arp.h>

#include "filter/state.h"

static inline bool hook_is_tc(enum bw_hook hook)
{
	return hook >= BW_HOOK_INGRESS && hook <= BW_HOOK_EGRESS_BARE;
}

static inline bool hook_is_egress(enum bw_hook hook)
{
	return hook == BW_HOOK_EGRESS || hook == BW_HOOK_EGRESS_BARE;
}

static inline bool hook_is_bare(enum bw_hook hook)
{
	return hook == BW_HOOK_MAIN_BARE || hook == BW_HOOK_INGRESS_BARE ||
	       hook == BW_HOOK_EGRESS_BARE;
}

static inline bool hook_is_bond(enum bw_hook hook)
{
	return hook >= BW_HOOK_FIRST_BOND;
}

/* Takes an ARPHRD_*. */
static inline bool link_type_is_ethernet(unsigned int type)
{
	return type == ARPHRD_ETHER || type == ARPHRD_LOOPBACK;
}
