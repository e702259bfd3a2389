// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config/text.h"

#include "config/settings.h"

char *list_settings_text(const struct config_list *list, unsigned int traits)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = must(open_memstream(&text, &size));

	settings_print(out, &list->stated, traits);
	fclose(out);
	return must(text);
}

void list_settings_apply(struct config_list *list, const char *text)
{
	AUTO_FREE char *copy = must(strdup(text));

	for (char *rest = copy, *value; (value = strsep(&rest, "\n"));) {
		const struct setting *setting = setting_find(strsep(&value, "="), true);

		if (setting && value && !(setting->traits & SETTING_GLOBAL))
			setting_apply(setting, NULL, list, value);
	}
}

struct list_options list_settings_options(const char *text)
{
	AUTO_CONFIG_LIST struct config_list list = { 0 };

	list_settings_apply(&list, text);
	return list.options;
}

struct guard_limits list_settings_guard(const char *text)
{
	AUTO_CONFIG_LIST struct config_list list = { 0 };

	list_settings_apply(&list, text);
	return list.guard;
}

int config_from_text(struct config *config, const char *text, struct error *error)
{
	FILE *file;
	int result;

	if (!text)
		return 0;
	file = must(fmemopen((void *)text, strlen(text), "r"));
	result = config_parse(config, file, "the configuration on record", error);
	fclose(file);
	return result;
}
