# The worker reads and reports with the code of the operators that it stands in for.
pkglibexec_PROGRAMS += libexec/weir/weir-export
libexec_weir_weir_export_CPPFLAGS = $(AM_CPPFLAGS)
libexec_weir_weir_export_LDADD = plugins/operators/libfiles.la $(tools_libraries) -lm
libexec_weir_weir_export_SOURCES = \
	plugins/operators/files/csv.c \
	plugins/operators/files/foreign.c \
	plugins/operators/files/lines.c \
	plugins/operators/files/piped.c \
	plugins/operators/files/read.c \
	plugins/operators/records/moment.c \
	tools/export/copy.c \
	tools/export/divide.c \
	tools/export/folder.c \
	tools/export/ini.c \
	tools/export/java.c \
	tools/export/job.h \
	tools/export/main.c \
	tools/export/obstacles.c \
	tools/export/outline.c \
	tools/export/outline.h \
	tools/export/pipelines.c \
	tools/export/worker/parcel.c \
	tools/export/worker/parcel.h \
	tools/export/worker/serve.c \
	tools/export/worker/sinks.c \
	tools/export/worker/sources.c \
	tools/export/worker/worker.h

# Every job gets a copy of these.
flinkdir = $(pkgdatadir)/templates/flink
dist_flink_SCRIPTS = tools/export/job/submit
flinksourcedir = $(flinkdir)/src/weir/flink
dist_flinksource_DATA = \
	tools/export/job/src/weir/flink/Clock.java \
	tools/export/job/src/weir/flink/CountWindows.java \
	tools/export/job/src/weir/flink/Disk.java \
	tools/export/job/src/weir/flink/Finder.java \
	tools/export/job/src/weir/flink/Flow.java \
	tools/export/job/src/weir/flink/Folder.java \
	tools/export/job/src/weir/flink/FolderSource.java \
	tools/export/job/src/weir/flink/InOrder.java \
	tools/export/job/src/weir/flink/Lines.java \
	tools/export/job/src/weir/flink/Options.java \
	tools/export/job/src/weir/flink/Parcel.java \
	tools/export/job/src/weir/flink/Pictures.java \
	tools/export/job/src/weir/flink/Reports.java \
	tools/export/job/src/weir/flink/Stages.java \
	tools/export/job/src/weir/flink/Tally.java \
	tools/export/job/src/weir/flink/WeirOperator.java \
	tools/export/job/src/weir/flink/Window.java \
	tools/export/job/src/weir/flink/Worker.java \
	tools/export/job/src/weir/flink/Workplace.java
