// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/zones.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/error.h"
#include "filter/lookup.h"
#include "image/exempt.h"
#include "image/tree.h"

int zones_intern(struct zones *zones, const struct list_options *options, struct error *error)
{
	const struct bw_zone *interfaces = zones->interfaces.items;
	const struct bw_exempt *exempt = zones->exempt.items;
	const int count = (int)zones->interfaces.count;

	if (!*options->interfaces.patterns && !options->exempt.count)
		return 0;
	for (int i = 0; i < count; i++)
		if (!strcmp(interfaces[i].patterns, options->interfaces.patterns) &&
		    !memcmp(&exempt[i], &options->exempt, sizeof(*exempt)))
			return i + 1;
	if (count == BW_ZONES_MAX)
		return error_fail(
			error,
			"the lists have over %d different settings of `interfaces` and `exempt`; give some the same ones",
			BW_ZONES_MAX);
	*vec_push(&zones->interfaces, struct bw_zone) = options->interfaces;
	*vec_push(&zones->exempt, struct bw_exempt) = options->exempt;
	return count + 1;
}

void zones_read(struct zones *zones, const struct bw_view *image)
{
	for (uint32_t zone = 1; zone <= bw_view_header(image)->zones.count; zone++) {
		const struct bw_list_info in_zone = { .zone = zone };

		*vec_push(&zones->interfaces, struct bw_zone) = zone_of_list(image, &in_zone);
		*vec_push(&zones->exempt, struct bw_exempt) = *exempt_of_list(image, &in_zone);
	}
}

int zones_write(const struct zones *zones, struct image *image, struct error *error)
{
	const uint32_t count = zones->interfaces.count;
	const uint32_t line =
		image_append(image, zones->interfaces.items, count * sizeof(struct bw_zone));

	image_header(image)->zones = (struct bw_extent){ line, count };
	return image_add_exempt(image, &zones->exempt, error);
}

void zones_free(struct zones *zones)
{
	vec_free(&zones->interfaces);
	vec_free(&zones->exempt);
}

/* @number counts from 1. */
static struct bw_zone zone_at(const struct bw_view *image, uint32_t number)
{
	const struct bw_extent extent = bw_view_header(image)->zones;
	const struct bw_zone *zones = view_extent(image, extent, sizeof(*zones));
	struct bw_zone zone = { "" };

	if (zones && number - 1 < extent.count)
		memcpy(zone.patterns, zones[number - 1].patterns, sizeof(zone.patterns) - 1);
	return zone;
}

struct bw_zone zone_of_list(const struct bw_view *image, const struct bw_list_info *list)
{
	return zone_at(image, list->zone);
}

bool zone_pattern_matches(const char *pattern, const char *names)
{
	AUTO_FREE char *copy = must(strdup(names));
	char *rest = copy;

	for (const char *name; (name = strsep(&rest, " "));)
		if (!fnmatch(pattern, name, FNM_NOESCAPE))
			return true;
	return false;
}

static bool zone_has(struct bw_zone zone, const struct zone_interface *interface)
{
	char *rest = zone.patterns;

	if (!*rest)
		return true;
	for (const char *pattern; (pattern = strsep(&rest, " "));)
		if (zone_pattern_matches(pattern, interface->names))
			return true;
	return false;
}

uint32_t zones_off_for(const struct bw_view *image, const struct zone_interface *interface)
{
	const uint32_t count = image->base ? bw_view_header(image)->zones.count : 0;
	uint32_t off = 0;

	for (uint32_t number = 1; number <= MIN(count, BW_ZONES_MAX); number++)
		off |= (uint32_t)!zone_has(zone_at(image, number), interface) << number;
	return off;
}

static int by_address(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return (a->first.word[0] > b->first.word[0]) - (a->first.word[0] < b->first.word[0]);
}

/* The tree takes an interface's index as an IPv4 address, and its zones as the class. */
int image_set_zones(struct image *image, const struct vec *interfaces, struct error *error)
{
	const struct bw_view view = image_view(image);
	AUTO_VEC struct vec sorted = { 0 }, steps = { 0 };
	const struct zone_interface *interface;
	struct bw_tree tree;
	const struct step *step;

	vec_for_each(interface, interfaces) {
		const struct step own = { { { interface->index } },
					  zones_off_for(&view, interface) };
		const struct step beneath = { { { interface->index | BW_BENEATH } },
					      interface->beneath };

		if (own.class)
			*vec_push(&sorted, struct step) = own;
		if (beneath.class)
			*vec_push(&sorted, struct step) = beneath;
	}
	if (sorted.count)
		qsort(sorted.items, sorted.count, sizeof(*step), by_address);
	vec_for_each(step, &sorted) {
		if (steps.count && !by_address((struct step *)steps.items + steps.count - 1, step))
			steps.count--;
		*vec_push(&steps, struct step) = *step;
		*vec_push(&steps, struct step) =
			(struct step){ { { step->first.word[0] + 1 } }, 0 };
	}
	if (tree_write(image, &steps, BW_IPV4, &tree, error))
		return -1;
	image_end_page(image);
	image_header(image)->zones_off = tree;
	return 0;
}

bool image_needs_egress(const struct bw_view *image, uint32_t zones_off)
{
	const struct bw_list_info *lists;
	const uint32_t count = view_lists(image, &lists);

	for (uint32_t i = 0; i < count; i++)
		if ((lists[i].mode & BW_MODE_INBOUND || lists[i].match != BW_MATCH_SOURCE ||
		     exempt_of_list(image, &lists[i])->count) &&
		    !bw_zone_is_off(lists[i].zone, zones_off))
			return true;
	return false;
}
