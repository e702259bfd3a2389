/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Lists that apply only on some interfaces. Those with the same `interfaces` share a zone, and the
 * host's part of an image says which zones each interface is outside of.
 */
#pragma once

#include "image/image.h"

/* The zone of these patterns among @zones, of struct bw_zone, which may grow; -1 if it cannot. */
int zones_intern(struct vec *zones, const char *patterns);

/* A port of a bond or bridge is also in the zones that name its @master, which may be NULL. */
struct zone_interface {
	uint32_t index;
	const char *name;
	const char *master;
};

/* For struct bw_filter. */
uint32_t zones_off_for(const struct bw_view *image, const struct zone_interface *interface);

/* Both take struct zone_interface. The first follows image_set_allowances(). */
int image_set_zones(struct image *image, const struct vec *interfaces);
bool zones_are_current(const struct bw_view *image, const struct vec *interfaces);

/* Whether a list judges what leaves @interface, or has to know it. @image may be empty. */
bool image_needs_egress(const struct bw_view *image, const struct zone_interface *interface);
