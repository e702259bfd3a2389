// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes as the configuration file. What is accepted must be safe to act on. */
#include <assert.h>

#include "config/config.h"
#include "report/terminal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_list(const struct config *config, const struct config_list *list,
		       const uint8_t *data, size_t size)
{
	const bool feed = config_list_is_feed(list);
	const char *const *source;

	assert(*list->name && *list->name != '.' && !strchr(list->name, '/'));
	assert(config_find(config, list->name) == list);
	assert(feed == !list->files.count && feed == list->options.fetched);
	vec_for_each(source, feed ? &list->urls : &list->files) {
		assert(feed ? !strncasecmp(*source, "http", 4) : **source == '/');
		assert(memmem(data, size, *source, strlen(*source)));
	}
	assert(list->timeout && list->max_bytes);
}

/* The service boots from this text when the files no longer read. */
static void check_text(const struct config *config)
{
	AUTO_CONFIG struct config again = { 0 };
	FILE *file = must(fmemopen(config->text, strlen(config->text), "r"));
	const int result = config_parse(&again, file, "text", &terminal);

	fclose(file);
	assert(!result && !strcmp(again.text, config->text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CONFIG struct config config = { 0 };
	FILE *file = must(fmemopen((void *)data, size, "r"));
	const struct config_list *list;
	const char *const *text;

	if (config_parse(&config, file, "fuzz", &terminal))
		assert(!config.lists.count && !config.allows.count && !config.interfaces.count);
	else
		check_text(&config);
	fclose(file);
	vec_for_each(list, &config.lists)
		check_list(&config, list, data, size);
	vec_for_each(list, &config.disabled)
		check_list(&config, list, data, size);
	vec_for_each(text, &config.allows)
		assert(**text == '/');
	vec_for_each(text, &config.interfaces)
		assert(**text && strlen(*text) < LINK_NAME_BYTES);
	return 0;
}
