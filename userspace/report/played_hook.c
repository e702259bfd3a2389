// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/played_hook.h"

#include <stdlib.h>

#include "judge.h"
#include "kernel/requests.h"

/*
 * The flows that were dropped. A capture that was taken without the filter also has this host's
 * answers to them, which it would never have sent, and which must not count as requests.
 */
static struct bw_requests *dropped;
static uint64_t began;

void played_hook_open(const struct bw_filter *filter)
{
	static const struct bw_header no_lists;
	const struct bw_view *lists = &filter->slot[BW_SLOT_LISTS];

	bw_played = (struct bw_played_hook){ .filter = *filter,
					     .header = bw_view_header(lists) ?: &no_lists };
	began = 0;
	if (requests_are_needed(lists)) {
		bw_played.requests = requests_new();
		dropped = requests_new();
	}
}

void played_hook_close(void)
{
	free(bw_played.requests);
	free(dropped);
	bw_played.requests = dropped = NULL;
}

bool played_hook_is_needed(const struct bw_flow *flow)
{
	return bw_has_requests() || flow->flags & BW_FLOW_TOO_BIG;
}

/* The table's functions work on the hook's table. */
static void swap_tables(void)
{
	struct bw_requests *other = bw_played.requests;

	bw_played.requests = dropped;
	dropped = other;
}

static void note_dropped(const struct bw_flow *flow)
{
	swap_tables();
	bw_request_note(bw_request_hash(flow, BW_IPV6, 0), BW_REQUEST_INBOUND, 0);
	swap_tables();
}

static bool answers_dropped(const struct bw_flow *flow)
{
	const struct bw_flow request = bw_flow_mirror(flow);
	int way;

	swap_tables();
	way = bw_request_find(bw_request_hash(&request, BW_IPV6, 0), BW_REQUEST_INBOUND,
			      BW_REQUEST_SECONDS);
	swap_tables();
	return way >= 0;
}

struct bw_verdict played_hook_judge(struct played_frame *played, struct bw_flow flow)
{
	struct bw_verdict verdict;

	/* The hook's clock starts with the capture, and never goes back. */
	began = began ?: played->time;
	if (played->time > began + bw_played.time)
		bw_played.time = played->time - began;
	bw_played.ethernet = played->ethernet;
	bw_played.egress = played->sent;
	if (dropped && played->sent && answers_dropped(&flow))
		return (struct bw_verdict){ BW_CLEAR, 0 };
	verdict = bw_judge(&played->frame, &flow);
	if (dropped && !played->sent && bw_verdict_holds(verdict) &&
	    bw_flow_may_answer_request(&flow))
		note_dropped(&flow);
	return verdict;
}
