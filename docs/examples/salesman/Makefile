PROGRAM = salesman
MODEL = roads
KERNEL = tour
include ../common/rules.mk
