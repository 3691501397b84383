package recording

import (
	"context"
	"net/http"
	"runtime/trace"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestTracedTasks(t *testing.T) {
	jobs, done := make(chan context.Context), make(chan struct{})
	defer close(jobs)
	go func() {
		for ctx := range jobs {
			trace.WithRegion(ctx, "on a worker", nap)
			done <- struct{}{}
		}
	}()
	r := readTrace(t, record(t, func() {
		for range 2 {
			ctx, task := trace.NewTask(t.Context(), "order")
			_, subtask := trace.NewTask(ctx, "pay")
			nap()
			subtask.End()
			naps(t, "unrelated", 1)
			var wg sync.WaitGroup
			wg.Go(nap)
			wg.Wait()
			jobs <- ctx
			<-done
			task.End()
			nap()
		}
		naps(t, "quick", 0)
	}))
	wantWaits(t, r, "order", "3 sleep in nap", "3 sleep in nap")
	wantWaits(t, r, "unrelated", "1 sleep in naps", "1 sleep in naps")
	wantWaits(t, r, "quick", "")
	wantWaits(t, r, "TestTracedTasks", "2 sleep in nap")
	wantKinds(t, r, "order", "unrelated", "quick", "TestTracedTasks")
}

func TestTaskThatIsHandedOver(t *testing.T) {
	r := readTrace(t, record(t, func() {
		var wg sync.WaitGroup
		finish := make(chan struct{})
		for range 3 {
			_, task := trace.NewTask(t.Context(), "job")
			nap()
			wg.Go(func() {
				defer task.End()
				nap()
				<-finish
			})
			time.Sleep(time.Millisecond)
		}
		close(finish)
		wg.Wait()
	}))
	wantWaits(t, r, "job", slices.Repeat([]string{"2 sleep in nap"}, 3)...)
	wantOwnWaits(t, r, "3 sleep in TestTaskThatIsHandedOver.func1")
}

type taskStarter chan *trace.Task

func (tasks taskStarter) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	nap()
	_, task := trace.NewTask(r.Context(), "job")
	tasks <- task
}

func TestTaskThatOutlivesItsHandler(t *testing.T) {
	tasks := make(taskStarter, 3)
	s := startServer(t, "HTTP1", tasks.ServeHTTP)
	r := readTrace(t, record(t, func() {
		for range 3 { // on one connection
			get(s.Client(), s.URL)
		}
		for range 3 {
			(<-tasks).End()
		}
	}))
	wantWaits(t, r, "taskStarter.ServeHTTP", slices.Repeat([]string{"1 sleep in nap"}, 3)...)
	wantWaits(t, r, "job", "", "", "")
}
