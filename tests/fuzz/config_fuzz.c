// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes as the configuration file. What is accepted must be safe to act on. */
#include <assert.h>

#include "config/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_list(const struct config *config, const struct config_list *list,
		       const uint8_t *data, size_t size)
{
	const char *source = list->file ?: list->url;

	assert(*list->name && *list->name != '.' && !strchr(list->name, '/'));
	assert(config_find(config, list->name) == list);
	assert(source && !(list->file && list->url));
	assert(list->file ? *source == '/' : !strncasecmp(source, "http", 4));
	assert(memmem(data, size, source, strlen(source)));
	assert(list->options.fetched == !list->file);
	assert(list->timeout && list->max_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CONFIG struct config config = { 0 };
	FILE *file = must(fmemopen((void *)data, size, "r"));
	const struct config_list *list;
	const char *const *text;

	if (config_parse(&config, file, "fuzz"))
		assert(!config.lists.count && !config.allows.count && !config.interfaces.count);
	fclose(file);
	vec_for_each(list, &config.lists)
		check_list(&config, list, data, size);
	vec_for_each(list, &config.disabled)
		check_list(&config, list, data, size);
	vec_for_each(text, &config.allows)
		assert(**text == '/');
	vec_for_each(text, &config.interfaces)
		assert(**text && strlen(*text) < IF_NAMESIZE);
	return 0;
}
