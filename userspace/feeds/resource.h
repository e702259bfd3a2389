/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A resource is what one request fetches: a URL with its headers, for every list that names it. */
#pragma once

#include "feeds/copies.h"

/* One url of one list. */
struct subscriber {
	struct feed_source source;
	struct request_log log;
};

struct resource {
	struct subscriber *subscribers;
	size_t count;
};

/*
 * Fills @subscribers with a struct subscriber for each url of an enabled feed, and @resources from
 * them.
 */
void resources_find(const struct config *config, struct vec *subscribers, struct vec *resources);

/* When the next request may be made. With @timer, an interval that is not stated is an hour. */
time_t resource_due(const struct resource *resource, bool timer);

/* The subscriber with the latest good answer whose file is still there, or NULL. */
const struct subscriber *resource_freshest(const struct resource *resource);

/* The time that a server's Retry-After of @seconds stands for, or 0. */
time_t retry_time(int64_t seconds);

#define resource_for_each(subscriber, resource)      \
	for ((subscriber) = (resource)->subscribers; \
	     (subscriber) < (resource)->subscribers + (resource)->count; (subscriber)++)
