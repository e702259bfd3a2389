// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Puts a month of generations on record, as the timer would, but without publishing any. */
#include <stdlib.h>

#include "config/text.h"
#include "generations/confirmed.h"
#include "generations/entries.h"
#include "generations/history.h"
#include "lists/diff.h"
#include "policy/guard.h"
#include "report/terminal.h"

#define FEEDS 5
#define HOURS 720
#define HOSTS 20000
#define HOSTS_CHANGING 200

/* Host n of a feed is 45.0.0.0 + 8n + its number. Each hour the oldest hosts give way to new ones.
 */
static void refresh(struct generation *generation, uint32_t feed, uint32_t hour)
{
	AUTO_LIST struct list list = { 0 };
	struct held_list held, *old;

	snprintf(list.name, sizeof(list.name), "feed%u", feed);
	for (uint32_t i = 0; i < HOSTS; i++)
		list_add_host4(&list, (45U << 24) + 8 * (hour * HOSTS_CHANGING + i) + feed, i + 1);
	held = guard_describe(&list);
	entries_write(held.digest, &list, 0, &terminal);
	old = held_lists_find(&generation->lists, list.name);
	if (old)
		old->digest = held.digest;
	else
		held_lists_add(&generation->lists, &held);
	generation->parent = generation->number++;
	generation_write(generation, "update --due", &terminal);
}

int main(void)
{
	AUTO_GENERATION struct generation generation = { 0 };
	AUTO_FREE char *config = NULL;

	for (uint32_t feed = 0; feed < FEEDS; feed++)
		must_append(&config, "[list feed%u]\nurl=https://example.com/%u\n", feed, feed);
	config_from_text(&generation.config, config, &terminal);
	for (uint32_t hour = 0; hour < HOURS; hour++) {
		for (uint32_t feed = 0; feed < FEEDS; feed++)
			refresh(&generation, feed, hour);
		if (hour % 24 == 23) {
			confirmed_set(&generation, &terminal);
			history_tidy(&generation, true);
		}
	}
	return EXIT_SUCCESS;
}
