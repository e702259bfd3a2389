/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The module, in a guest of tests/vm/boot. Elsewhere these refuse to load it. */
#pragma once

#include "support/mock.h"
#include "support/scenario.h"

/* Both return 0 or a negative errno. */
int module_insert(void);
int module_remove(void);

/* For cmocka: insert the module and open module_device; close it and remove the module. */
int module_setup(void **state);
int module_teardown(void **state);
#define with_module(test) cmocka_unit_test_setup_teardown(test, module_setup, module_teardown)

extern int module_device;

/* On module_device. They return 0 or a negative errno. */
int module_ioctl(unsigned long command, const void *argument);
int module_mmap(enum bloomwall_region region, size_t bytes, int protection, void **mapping);

/* The verdict on 203.0.113.@host, by ioctl. */
int module_test_host(uint8_t host);

/* Whether @handle can answer while its descriptor is swapped for one of no use. */
bool module_answers_from_mapping(struct bloomwall *handle);

struct asker asker_of_ioctl_batches(void);
struct asker asker_of_ioctl_singles(void);

/* Creates a mock that lists 203.0.113.1, and binds it. */
void module_bind_mock(struct mock *mock);

/* The id of the newest BPF map. */
uint32_t newest_map(void);

/* Fails the test unless, within seconds, just @count maps are left of those made after map @id. */
void assert_maps_left(uint32_t id, unsigned int count);
