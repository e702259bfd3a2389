// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/resource.h"

#include <stdlib.h>
#include <sys/param.h>

#define TIMER_INTERVAL 3600
#define RETRY_SECONDS_MAX (7 * 86400)
#define CLOCK_STEP_SECONDS 3600

static int request_compare(const struct subscriber *a, const struct subscriber *b)
{
	const struct config_list *left = a->source.feed, *right = b->source.feed;
	int order = strcmp(source_url(a->source), source_url(b->source));

	if (!order)
		order = strcmp(source_header_file(a->source) ?: "",
			       source_header_file(b->source) ?: "");
	if (!order)
		order = strcmp(left->ca_file ?: "", right->ca_file ?: "");
	return order;
}

/* Within a resource, in the order of the sections. */
static int subscriber_compare(const void *left, const void *right)
{
	const struct subscriber *a = left, *b = right;

	return request_compare(a, b) ?: (int)(a->source.feed - b->source.feed);
}

void resources_find(const struct config *config, struct vec *subscribers, struct vec *resources)
{
	const struct config_list *feed;
	struct resource *last = NULL;
	struct subscriber *subscriber;

	vec_for_each(feed, &config->lists)
		for (struct feed_source source = { feed, 0 }; source.index < feed->urls.count;
		     source.index++)
			*vec_push(subscribers, struct subscriber) =
				(struct subscriber){ source, request_log_read(source) };
	if (subscribers->count)
		qsort(subscribers->items, subscribers->count, sizeof(*subscriber),
		      subscriber_compare);
	vec_for_each(subscriber, subscribers) {
		if (!last || request_compare(last->subscribers, subscriber)) {
			last = vec_push(resources, struct resource);
			*last = (struct resource){ subscriber, 0 };
		}
		last->count++;
	}
}

time_t retry_time(int64_t seconds)
{
	return seconds > 0 ? time(NULL) + MIN(seconds, RETRY_SECONDS_MAX) : 0;
}

/* A request that is dated far in the future was made under a wrong clock, and is ignored. */
time_t resource_due(const struct resource *resource, bool timer)
{
	const time_t latest = time(NULL) + CLOCK_STEP_SECONDS;
	time_t asked = 0, retry_at = 0, interval = 0;
	const struct subscriber *subscriber;

	resource_for_each(subscriber, resource) {
		const uint64_t stated = subscriber->source.feed->interval;

		interval = MAX(interval, (time_t)howmany(stated, BW_SECOND));
		if (subscriber->log.asked > latest)
			continue;
		asked = MAX(asked, subscriber->log.asked);
		retry_at = MAX(retry_at, subscriber->log.retry_at);
	}
	if (!interval && timer)
		interval = TIMER_INTERVAL;
	return MAX(asked && interval ? asked + interval : 0, retry_at);
}

const struct subscriber *resource_freshest(const struct resource *resource)
{
	const struct subscriber *subscriber, *best = NULL;

	resource_for_each(subscriber, resource)
		if (subscriber->log.copy_written.tv_sec &&
		    (!best || subscriber->log.answered > best->log.answered))
			best = subscriber;
	return best;
}
