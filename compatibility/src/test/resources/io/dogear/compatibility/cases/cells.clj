(import 'mpi.MPI)
(MPI/Init (into-array String []))

(defprotocol Hot (heat [this]))
(defrecord Cell [value] Hot (heat [_] value))
(def state (atom {:sum 0}))

(defn total [value]
  (let [buffer (double-array [value])]
    (.allReduce MPI/COMM_WORLD buffer (int 1) MPI/DOUBLE MPI/SUM)
    (aget buffer 0)))

(doseq [step (range 6)]
  (swap! state update :sum + (reduce + (map #(total (heat (->Cell (* step %)))) [1.0])))
  (println step @state @(future (eval `(+ 1 ~step)))))

(shutdown-agents)
(MPI/Finalize)
