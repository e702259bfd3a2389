/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Lists that apply only to some packets. Those with the same `interfaces` and `exempt` share a
 * zone, and the host's part of an image says which zones each interface is outside of.
 */
#pragma once

#include "base/error.h"
#include "image/image.h"
#include "lists/list.h"

/* The zones of an image in the making, from zone 1. All zero is empty. */
struct zones {
	struct vec interfaces; /* struct bw_zone */
	struct vec exempt;     /* struct bw_exempt */
};

/* The zone of a list with @options, which is added if it is new; -1 if there are too many. */
int zones_intern(struct zones *zones, const struct list_options *options, struct error *error);

/* Fills the empty @zones with those that @image was given by zones_write(). */
void zones_read(struct zones *zones, const struct bw_view *image);

int zones_write(const struct zones *zones, struct image *image, struct error *error);
void zones_free(struct zones *zones);
#define AUTO_ZONES __attribute__((cleanup(zones_free)))

/* Whether the host's part of @image has something to say about interfaces. */
static inline bool image_has_zones(const struct bw_view *image)
{
	return image->base &&
	       (bw_view_header(image)->zones.count || bw_view_header(image)->limits.count);
}

/* The names and globs of a list's zone, with a space between two. Empty if it applies everywhere.
 */
struct bw_zone zone_of_list(const struct bw_view *image, const struct bw_list_info *list);

struct zone_interface {
	uint32_t index;
	const char *names; /* all that it goes by, with a space between two */
	uint32_t beneath; /* bit n: all that arrives has met zone n's limits on a lower interface */
};

/* Whether the name or glob @pattern stands for one of @names, which are as above. */
bool zone_pattern_matches(const char *pattern, const char *names);

/* For struct bw_filter. */
uint32_t zones_off_for(const struct bw_view *image, const struct zone_interface *interface);

/* Takes struct zone_interface, and follows image_set_allowances(). */
int image_set_zones(struct image *image, const struct vec *interfaces, struct error *error);

/* Whether a list judges what leaves an interface, or has to know it. @image may be empty. */
bool image_needs_egress(const struct bw_view *image, uint32_t zones_off);
