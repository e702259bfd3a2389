// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/lookup.h"

struct bw_verdict filter_lookup(const struct bw_filter *filter, const struct bw_flow *flow)
{
	return bw_lookup(filter, flow);
}

struct bw_verdict filter_lookup_destination(const struct bw_filter *filter,
					    const struct bw_flow *flow)
{
	const struct bw_filter own = bw_filter_for(filter, flow);

	return bw_lookup_destination(&own, flow);
}

struct bw_evidence filter_gather(const struct bw_filter *filter, const struct bw_flow *flow)
{
	return bw_gather(filter, flow);
}

struct bw_evidence filter_gather_mirror(const struct bw_filter *filter,
					const struct bw_flow *mirror)
{
	return bw_gather_mirror(filter, mirror, mirror->family);
}
