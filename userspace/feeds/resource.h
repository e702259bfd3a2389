/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A resource is what one request fetches: a URL with its headers, for every list that names it. */
#pragma once

#include "feeds/copies.h"

struct member {
	struct feed_source source;
	struct history history;
};

struct resource {
	struct member *members;
	size_t count;
};

/* Fills @members with a struct member for each url of an enabled feed, and @resources from them. */
void resources_find(const struct config *config, struct vec *members, struct vec *resources);

/* When the next request may be made. With @timer, an interval that is not stated is an hour. */
time_t resource_due(const struct resource *resource, bool timer);

/* The member with the latest good answer whose file is still there, or NULL. */
const struct member *resource_freshest(const struct resource *resource);

/* The time that a server's Retry-After of @seconds stands for, or 0. */
time_t retry_time(int64_t seconds);

#define resource_for_each(member, resource)                                                      \
	for ((member) = (resource)->members; (member) < (resource)->members + (resource)->count; \
	     (member)++)
