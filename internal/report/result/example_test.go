package result_test

import (
	"fmt"
	"log"
	"os"

	"github.com/lrrlab/lrrlab/internal/report/result"
)

func ExampleTable() {
	table := result.NewTable("sample", "score", "outlier")
	table.Add(result.Text("anna/1.png"), result.Number(0.123456), result.Bool(false))
	table.Add(result.Text("=1+1.png"), result.Number(-12), result.Bool(true))
	table.Add(result.Text("torn, unread.png"))

	fmt.Println(table)
	if err := table.WriteCSV(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sample             score  outlier
	// anna/1.png        0.1235  false
	// =1+1.png             -12  true
	// torn, unread.png
	// sample,score,outlier
	// anna/1.png,0.123456,false
	// '=1+1.png,-12,true
	// "torn, unread.png",,
}

func ExampleResult_Metric() {
	r := result.Result{Metrics: []result.Metric{{Name: "auc", Value: 0.99}}}
	fmt.Println(r.Metric("auc"))
	fmt.Println(r.Metric("accuracy"))
	// Output:
	// 0.99 true
	// 0 false
}
